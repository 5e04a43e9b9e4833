# shellcheck shell=bash
# Shared by the release steps. Sourcing it moves to $WORK, where the checkout's package cannot be imported.
set -euo pipefail
ROOT=$(git rev-parse --show-toplevel)
WORK=${IRISFAST_RELEASE_DIR:-$ROOT/build/release}
PYTHON=${PYTHON:-python3.11}  # the one Python that NumPy 1.24.4 and open-iris support
# shellcheck disable=SC2034  # used by the steps
TEST_PACKAGES=(pytest hypothesis scipy scikit-image scikit-learn)
CORES=$(env -u OMP_NUM_THREADS nproc)  # nproc would obey that variable
mkdir -p "$WORK"
cd "$WORK" || exit
unset PYTHONPATH
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi

fail() {
  echo "$*" >&2
  exit 1
}

# python_env NAME [PIP ARGUMENT...]: the environment $WORK/NAME, kept between runs. The same
# arguments are not installed again until pyproject.toml changes.
python_env() {
  local stamp
  stamp=$WORK/$1/installed-$(cat "$ROOT/pyproject.toml" - <<<"$*" | sha256sum | cut -c 1-16)
  [[ -f $stamp ]] && return
  [[ -d $WORK/$1 ]] || { "$PYTHON" -m venv "$WORK/$1" && "$WORK/$1/bin/pip" install "pip>=25.1"; }
  (($# == 1)) || "$WORK/$1/bin/pip" install "${@:2}"
  touch "$stamp"
}

# conda_env NAME [MICROMAMBA ARGUMENT...]: the same for programs from conda-forge.
conda_env() {
  [[ -d $WORK/$1 ]] || micromamba create --quiet --yes --prefix "$WORK/$1" --channel conda-forge "${@:2}"
}

# Puts the build tools on PATH.
use_tools() {
  python_env tools --group "$ROOT/pyproject.toml:release" scikit-build-core pybind11 cython
  PATH=$WORK/tools/bin:$PATH
}

# wheel_for ARCH: the path of the wheel that an earlier step built.
wheel_for() {
  compgen -G "$ROOT/dist/irisfast-*_$1.whl" || fail "dist/ has no $1 wheel: run the earlier steps"
}

# wheel_env NAME [PIP ARGUMENT...]: an environment with the x86-64 wheel as it now stands.
wheel_env() {
  local wheel
  wheel=$(wheel_for x86_64)
  python_env "$@" "$wheel"
  "$WORK/$1/bin/pip" install --force-reinstall --no-deps "$wheel"
}

# foreign_packages ARCH PIP ARGUMENT...: $WORK/packages-ARCH, with that wheel, for another system's Python.
foreign_packages() {
  local wheel
  wheel=$(wheel_for "$1")
  rm -rf "packages-$1"
  pip install --target "packages-$1" --only-binary :all: --python-version 3.11 "${@:2}" "$wheel"
}

# build_from_sdist ARCH [BUILD ARGUMENT...]: builds a wheel into source-ARCH/dist, with the compiler in CXX.
build_from_sdist() {
  rm -rf "source-$1" "$ROOT"/dist/*_"$1".whl
  mkdir "source-$1"
  tar -xzf "$ROOT"/dist/irisfast-*.tar.gz -C "source-$1" --strip-components 1
  python -m build --wheel --no-isolation -Cbuild-dir=build -Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON \
    "${@:2}" "source-$1" >"build-$1.log" 2>&1 || fail "$(tail -n 40 "build-$1.log")"
}

# check_size ARCH
check_size() {
  local wheel size
  wheel=$(wheel_for "$1")
  size=$(stat -c %s "$wheel")
  echo "${wheel##*/}: $size bytes"
  ((size < 3000000)) || fail "the wheel is over 3 MB"
}

# build_wheel ARCH CONDA_ARCH: a manylinux wheel from the sdist, with GCC 14 against glibc 2.28, as in
# the image that cibuildwheel uses. The C++ runtime is linked in, since older systems lack this one.
build_wheel() {
  use_tools
  conda_env "gcc-$1" "gxx_linux-$2=14" "sysroot_linux-$2=2.28"
  CXX=$WORK/gcc-$1/bin/$1-conda-linux-gnu-g++ \
    LDFLAGS="-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL -Wl,--gc-sections" \
    _PYTHON_HOST_PLATFORM=linux-$1 \
    build_from_sdist "$1" -Ccmake.define.PYTHON_MODULE_EXTENSION=".cpython-311-$1-linux-gnu.so"
  auditwheel repair --wheel-dir "$ROOT/dist" "source-$1"/dist/*.whl
  [[ $(wheel_for "$1") =~ manylinux_2_(1[0-9]|2[0-8])_ ]] || fail "the wheel needs a glibc newer than 2.28"
  check_size "$1"
}

# check_own_symbols ARCH FOLDER_PATTERN NAMESPACES ISA_NUMBERS: the linker keeps one copy of each inline
# function. One that an object for a newer set shares with the rest of the core could be the copy that runs
# on an old processor, in a path that no emulated test takes.
check_own_symbols() {
  local symbols shared
  symbols=$(find "source-$1/build" -path "*irisfast_$2*" -name '*.o' -exec \
    "gcc-$1/bin/$1-conda-linux-gnu-nm" --demangle --defined-only {} +)
  [[ -n $symbols ]] || fail "no objects were built for $2"
  shared=$(grep ' W ' <<<"$symbols" | grep -vE "irisfast::($3)::|\(irisfast::Isa\)[$4]" || true)
  [[ -z $shared ]] || fail "functions compiled for $2 outside its namespaces: $shared"
}

# check_methods COMMAND...: in the interpreter COMMAND, compares every method's results with those of the
# x86-64 wheel on this processor.
check_methods() {
  wheel_env tested
  tested/bin/python "$ROOT/tests/installed/same_results.py" record results.npz
  "$@" "$ROOT/tests/installed/same_results.py" compare results.npz
}

# in_parallel COMMAND...: shares the lines of the input among one COMMAND for each core, as arguments.
in_parallel() {
  local lines
  mapfile -t lines
  printf '%s\n' "${lines[@]}" | xargs -d '\n' -P "$CORES" -n $(((${#lines[@]} + CORES - 1) / CORES)) "$@"
}

# check_build ISA COMMAND...: in the interpreter COMMAND, runs and compares the methods, and runs the tests
# that take the `isa` fixture. PyTorch is too slow to emulate, and importing benchmarks/ would put the
# checkout's package on the path, so the comparison stands in for the tests that need either.
check_build() {
  "${@:2}" "$ROOT/tests/installed/smoke.py" --in-process
  check_methods "${@:2}"
  grep -lw isa "$ROOT"/tests/test_*.py | xargs -d '\n' grep -LE '^(import torch|from benchmarks)' |
    in_parallel env -u IRISFAST_EYES "${@:2}" -m pytest -q -p no:cacheprovider --durations=3 -k "$1"
}
