#!/bin/bash
# A stand-in for ops-math's build.sh, with the real one's behaviour: unquoted paths, links written
# into the CANN install, a time stamp on each line, and exit codes that mislead.
set -e -o pipefail
base=$(cd "$(dirname "$0")" && pwd)
source "$base/scripts/conf.sh"

compile() {
  flags=-lopapi_math
  if [ -n "$vendor" ]; then
    echo "pkg_mode:cust vendor_name:$vendor"
    cust=${ASCEND_CUSTOM_OPP_PATH%%:*}
    cust=${cust:-$ASCEND_HOME_PATH/opp/vendors/${vendor}_math}/op_api
    # Root ignores the mode bits, so the stand-in looks at them itself.
    [ -n "$(find $cust/include/ -maxdepth 0 -perm -u+w 2>/dev/null)" ]
    [ -L $cust/include/aclnnop ] || ln -s $cust/include $cust/include/aclnnop 2>/dev/null
    flags="-L $cust/lib -lcust_opapi -Wl,-rpath=$cust/lib"
  fi
  if [ -n "$sim" ]; then
    [ -n "$(find $sim/ -maxdepth 0 -perm -u+w)" ]
    ln -sf $sim/libruntime_camodel.so $sim/libruntime.so
    export LD_LIBRARY_PATH=$sim:$LD_LIBRARY_PATH
    flags="$flags -L $sim -lruntime_camodel -lnpu_drv_camodel"
  else
    export ASCEND_SLOG_PRINT_TO_STDOUT=${ASCEND_SLOG_PRINT_TO_STDOUT:-1}
  fi
  object=$(compiled $file -I $ASCEND_HOME_PATH/include)
  g++ $object $flags -L $ASCEND_HOME_PATH/lib64 -lascendcl -lnnopbase -o test_aclnn_$op
  [ -z "$vendor" ] || rm $cust/include/aclnnop
}

run_example() {
  echo "Start to run examples, name:$op mode:eager"
  mkdir -p $base/build && cd $base/build
  if [ -n "$experimental" ]; then
    files=$(find ../experimental -path "*/$op/examples/*" -name "test_aclnn_*.cpp" | sort)
  else
    files=$(find ../ -path "*/$op/examples/*" -name "test_aclnn_*.cpp" -not -path "*/experimental/*" | sort)
  fi
  [ -n "$files" ] || { echo "ERROR: $op does not have eager examples"; exit 1; }
  [ -z "$sim" -o -d "$sim" ] || { echo "[ERROR] Simulator lib path not found: $sim"; exit 1; }
  for file in $files; do
    echo "Start compile and run examples file: $file"
    compile
    echo "kernels come first from: ${ASCEND_CUSTOM_OPP_PATH:-the vendor installed last}"
    ./test_aclnn_$op
    echo "run test_aclnn_$op, execute samples success"
  done
}

build_package() {
  "$STANDIN_PYTHON" "$STANDIN_INSTALLER" build ops-math "$base" "$vendor" "$soc" "$ops" "$experimental"
}

main() {
  echo "$*" >> "$STANDIN_CALLS"
  soc=ascend910b
  while [ $# -gt 0 ]; do
    case $1 in
      --run_example) action=run_example op=$2; shift 2
        if [ "$2" = cust ]; then vendor=${3#--vendor_name=}; shift 2; fi ;;
      --pkg) action=build_package ;;
      --ops=*) ops=${1#--ops=} ;;
      --vendor_name=*) [ $action = run_example ] || vendor=${1#--vendor_name=} ;;
      --simulator) sim=$ASCEND_HOME_PATH/tools/simulator/dav_3510/lib ;;
      --experimental) experimental=yes ;;
      --soc=*) soc=${1#--soc=} ;;
      *) echo "unparsed param: $1"; exit 0 ;;
    esac
    shift
  done
  $action
}

main "$@" 2>&1 | while IFS= read -r line; do printf '[%(%Y-%m-%d %H:%M:%S)T] %s\n' -1 "$line"; done
