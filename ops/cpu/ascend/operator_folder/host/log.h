// The logging and checking macros. As at CANN's default level, only errors are evaluated and printed.
#pragma once

#include <sstream>
#include <string>

namespace npubench_folder {

// The first error is the reason that a refused case is given.
void log_error(const char* file, int line, const char* format, ...);

template <class Name, class Found, class Rule>
void log_invalid(const char* file, int line, const Name& name, const Found& found, const char* link, const Rule& rule) {
  std::ostringstream text;
  text << name << " is invalid (" << found << "): " << link << rule;
  log_error(file, line, "%s", text.str().c_str());
}

}  // namespace npubench_folder

#define OP_LOGE(owner, ...) ::npubench_folder::log_error(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGW(...) ((void)0)
#define OP_LOGI(...) ((void)0)
#define OP_LOGD(...) ((void)0)
#define OPS_LOG_E OP_LOGE
#define OPS_LOG_W OP_LOGW
#define OPS_LOG_I OP_LOGI
#define OPS_LOG_D OP_LOGD
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define CUBE_INNER_ERR_REPORT OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE

#define OP_CHECK_IF(condition, log, leave) \
  do {                                     \
    if (condition) {                       \
      log;                                 \
      leave;                               \
    }                                      \
  } while (0)
#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_ERR_IF OP_CHECK_IF
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT

#define NPUBENCH_LOG_EXPECTED(owner, name, found, expected) \
  ::npubench_folder::log_invalid(__FILE__, __LINE__, name, found, "it should be ", expected)
#define OP_LOGE_FOR_INVALID_DTYPE NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_FORMAT NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_LISTSIZE NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_SHAPE NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_SHAPEDIM NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_SHAPESIZE NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_STRIDE NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_TENSORNUM NPUBENCH_LOG_EXPECTED
#define OP_LOGE_FOR_INVALID_VALUE NPUBENCH_LOG_EXPECTED

#define NPUBENCH_LOG_REASON(owner, name, found, reason) \
  ::npubench_folder::log_invalid(__FILE__, __LINE__, name, found, "", reason)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON NPUBENCH_LOG_REASON
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON NPUBENCH_LOG_REASON
