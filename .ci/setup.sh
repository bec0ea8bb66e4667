# Sourced by ./demo, ./test and the other scripts, from the root of the checkout.

# Installs the Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == "install ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs all that a build needs.
install_libraries() {
  install_packages ca-certificates cmake g++ ninja-build python3-dev python3-venv \
    libboost-dev libboost-program-options-dev libeigen3-dev libfmt-dev libpcre2-dev librabbitmq-dev libssl-dev \
    libyaml-cpp-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
}

# Builds in build/release, installs into .venv and activates it. Takes what `pip install` should install.
install_brokersim() {
  install_libraries
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  source .venv/bin/activate
  pip install --quiet --upgrade pip scikit-build-core pybind11
  echo "Building brokersim, which takes a few minutes the first time"
  # Without isolation, a second build compiles only what has changed.
  SKBUILD_BUILD_DIR=build/release CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} \
    pip install --quiet --no-build-isolation "$@"
}
