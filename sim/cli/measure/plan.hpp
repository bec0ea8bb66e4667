#pragma once

namespace brokersim::measure {

/// The loads that `measure` runs unless it is given others. Together they show every parameter of a profile.
inline constexpr const char* default_plan = R"(queue,strategy,n,size_bytes,publishers,consumers,queues,fan_out,prefetch
classic_transient,single,1,100
classic_transient,batch,100,1024
classic_transient,async,1000,100
classic_transient,async,100,16384
classic_transient,none,0,1024
classic_persistent,single,1,100
classic_persistent,single,1,16384
classic_persistent,batch,10,1024
classic_persistent,async,100,1024
classic_persistent,async,1000,100
classic_persistent,async,100,16384
classic_persistent,transaction,100,1024
classic_persistent,none,0,100
quorum,single,1,100
quorum,single,1,16384
quorum,batch,10,1024
quorum,async,100,1024
quorum,async,1000,100
quorum,async,100,16384
quorum,none,0,100
classic_persistent,manual_ack,1,1024
classic_persistent,manual_ack,100,100
classic_persistent,manual_ack,100,16384
classic_persistent,auto_ack,0,1024
quorum,manual_ack,1,1024
quorum,manual_ack,100,100
quorum,manual_ack,100,16384
classic_transient,async,200,100,1,1,1,0,0
classic_transient,async,200,1024,4,4,4,0,200
classic_persistent,async,200,1024,1,1,1,0,200
classic_persistent,async,200,100,8,0,8,0,0
classic_persistent,async,200,1024,4,4,4,0,200
classic_persistent,async,200,100,4,0,1,0,0
classic_persistent,async,200,1024,1,0,4,1,0
classic_persistent,async,200,100,1,4,4,1,200
quorum,async,200,1024,1,1,1,0,200
quorum,async,200,100,8,0,8,0,0
quorum,async,200,100,4,4,4,0,200
quorum,async,200,1024,1,0,4,1,0
quorum,async,200,100,1,4,4,1,200
)";

}  // namespace brokersim::measure
