#!/bin/bash
# A stand-in for the build.sh of ops-nn 9.1. Unlike ops-math's, it writes nothing into CANN, keeps ten lines of an
# example's output, goes on after a failure, and stamps only standard output. For the 950 it looks only in
# examples/arch35, and stops without a word if that is empty. Otherwise a missing example exits 0.
set -e -o pipefail
source ./install_deps.sh
base=$(cd "$(dirname "$0")" && pwd)

run_one() {
  echo "Start to run example,op_name:$op example_name:$example mode:eager."
  if [ -n "$sim" ]; then
    [ -f $sim/libruntime_camodel.so ] || { echo "[ERROR] $sim/libruntime_camodel.so not found."; exit 1; }
    mkdir -p simulator
    ln -sf $sim/libruntime_camodel.so simulator/libruntime.so
    export LD_LIBRARY_PATH=$base/build/simulator:$sim:$LD_LIBRARY_PATH
  fi
  flags=-lopapi_nn
  if [ -n "$cust" ]; then
    api=${ASCEND_CUSTOM_OPP_PATH%%:*}
    api=${api:-$ASCEND_HOME_PATH/opp/vendors/${vendor}_nn}/op_api
    flags="-L $api/lib -lcust_opapi -Wl,-rpath=$api/lib"
  fi
  object=$(compiled $file -I $ASCEND_HOME_PATH/include -I $ASCEND_HOME_PATH/include/aclnnop)
  g++ $object $flags -L $ASCEND_HOME_PATH/lib64 -lopapi_math -lascendcl -lnnopbase -o test_aclnn_$example
  $base/build/test_aclnn_$example | tail -n 10
  [ ${PIPESTATUS[0]} = 0 ] && echo "Run test_aclnn_$example success."
}

run_example() {
  mkdir -p $base/build && cd $base/build
  [ -n "$experimental" ] || others=-v
  if [ $soc = ascend950 ]; then
    files=$(find ../ -path "*/$op/examples/arch35/test_aclnn_*.cpp" | sort | grep $others experimental)
  else
    files=$(find ../ -path "*/$op/examples/test_aclnn_*.cpp" | sort | grep $others experimental || true)
  fi
  [ -n "$files" ] || echo "ERROR: $op doesn't have eager examples."
  for file in $files; do
    example=${file#*test_aclnn_} && example=${example%.*}
    run_one || { echo "Run test_aclnn_$example failed."; failed=$example; }
  done
  [ -z "$failed" ] || { echo "Run eager example failed, op_name: $op, failed_example: $failed."; exit 1; }
}

build_package() {
  "$STANDIN_PYTHON" "$STANDIN_INSTALLER" build ops-nn "$base" "$vendor" "$soc" "$ops" "$experimental" "$no_force"
}

main() {
  echo "$*" >> "$STANDIN_CALLS"
  soc=ascend910b vendor=custom
  while [ $# -gt 0 ]; do
    case $1 in
      --run_example) action=run_example op=$2; shift 2
        if [ "$2" = cust ]; then cust=yes; shift; fi ;;
      --pkg) action=build_package ;;
      --ops=*) ops=${1#--ops=} ;;
      --vendor_name=*) vendor=${1#--vendor_name=} ;;
      --simulator) sim=$ASCEND_HOME_PATH/x86_64-linux/simulator/dav_3510/lib ;;
      --experimental) experimental=yes ;;
      --no_force) no_force=yes ;;
      --soc=*) soc=${1#--soc=} ;;
      *) echo "[ERROR] Invalid long option: $1"; exit 1 ;;
    esac
    shift
  done
  $action
}

main "$@" | while IFS= read -r line; do printf '[%(%Y-%m-%d %H:%M:%S)T] %s\n' -1 "$line"; done
