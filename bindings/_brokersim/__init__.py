"""The parts of brokersim that run in other people's processes: in a program under test, and in pytest.

They are apart from `brokersim` so that they load none of it. Only `nursery` patches anything, in a process of its own.
"""
