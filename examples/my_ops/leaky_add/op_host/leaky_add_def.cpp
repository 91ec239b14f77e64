#include "register/op_def_registry.h"

namespace ops {

class LeakyAdd : public OpDef {
 public:
  explicit LeakyAdd(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16};
    const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
    Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Output("z").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    Attr("slope").AttrType(OPTIONAL).Float(0.25);
    AICore().AddConfig("ascend950");
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(LeakyAdd);

}  // namespace ops
