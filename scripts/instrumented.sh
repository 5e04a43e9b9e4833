# shellcheck shell=bash
# Shared by scripts/sanitize and the fuzzing steps.

# Python itself does not free everything at exit. benchmarks/timings/leaks.py looks for leaks instead.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
# So that a small array or string is its own allocation, with guards around it.
export PYTHONMALLOC=malloc
unset PYTHONPATH

# build_instrumented ROOT WORK PYTHON [FLAGS]: makes WORK/env/bin/python, which has the packages of
# PYTHON and an irisfast built by $CXX with the sanitizers and FLAGS.
build_instrumented() {
  local root=$1 work=$2 python=$3 site
  local flags="-O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all"
  flags+=" -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr ${4:-}"
  local where="import sysconfig; print(sysconfig.get_path('platlib'))"

  "$python" -m venv --without-pip "$work/env"
  site=$("$work/env/bin/python" -c "$where")
  # Listed this way, the folder's own .pth files are not run, so an editable irisfast stays out.
  "$python" -c "$where" >"$site/borrowed.pth"
  # Some tests import benchmarks/. The checkout comes last, so its irisfast is not the one found.
  echo "$root" >>"$site/borrowed.pth"
  "$python" -m pip install --quiet --disable-pip-version-check --no-deps --upgrade --target "$site" "$root" \
    --no-build-isolation \
    --config-settings build-dir="$work/build" --config-settings cmake.build-type=None \
    --config-settings install.strip=false --config-settings cmake.define.CMAKE_CXX_FLAGS="$flags"
  grep -q __asan_report "$site"/irisfast/_core.*.so || { echo "the build has no sanitizer" >&2; return 1; }
}
