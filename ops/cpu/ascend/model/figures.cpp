// Writes the counts and the model for Python, which puts source lines in place of the code addresses.
#include "figures.h"

#include <stdio.h>
#include <stdlib.h>

#include <algorithm>

#include "../../core/replays.h"

namespace npubench_cpu::ascend {
namespace {

constexpr Pipe kVectorCorePipes[] = {Pipe::MTE2, Pipe::V, Pipe::MTE3, Pipe::S};
constexpr size_t kMostHints = 3;
constexpr double kLeastShareOfAHint = 0.1, kLeastShareOfABound = 0.6;

void write_work(FILE* file, const Counts& work) {
  fprintf(file, "{\"gm_read_bytes\": %lu, \"gm_written_bytes\": %lu, \"copies\": %lu, \"vector_instructions\": %lu, ",
          work.gm_read_bytes, work.gm_written_bytes, work.copies, work.vector_instructions);
  fprintf(file, "\"ub_bytes\": %u, \"cores\": %u, \"balance\": %.4f}", work.ub_bytes, work.cores,
          work.most_load ? work.mean_load / work.most_load : 1);
}

const char* bound_of(const Model& model) {
  const double vector = model.spans[int(Pipe::V)].busy(), scalar = model.spans[int(Pipe::S)].busy();
  const double most = std::max({model.memory_busy, vector, scalar});
  if (most < kLeastShareOfABound * model.cycles) return "latency";
  return most == model.memory_busy ? "memory" : most == vector ? "vector" : "scalar";
}

void write_hints(FILE* file, const Model& model) {
  std::vector<Hint> hints = model.hints;
  for (size_t count = 0; count < kMostHints && !hints.empty(); ++count) {
    const auto worst =
        std::max_element(hints.begin(), hints.end(), [](auto& a, auto& b) { return a.cycles < b.cycles; });
    if (worst->cycles < kLeastShareOfAHint * model.cycles) return;
    fprintf(file, "%s\n{\"cycles\": %.0f, \"text\": \"%s\"}", count ? "," : "", worst->cycles, worst->text.text);
    hints.erase(worst);
  }
}

void write_spans(FILE* file, const Model& model) {
  const char* separator = "";
  for (Pipe pipe : kVectorCorePipes)
    for (const Span& span : model.spans[int(pipe)].all()) {
      fprintf(file, "%s\n[\"%s\", %.1f, %.1f, %.1f, \"%s\", \"%s\"]", separator, name_of(pipe), span.start, span.end,
              span.busy, span.name, place(span.site).text);
      separator = ",";
    }
}

void write_model(FILE* file, const Model& model) {
  fprintf(file, "{\"cycles\": %.0f, \"vf_cycles\": %.0f, \"bound\": \"%s\", \"pipes\": {", model.cycles,
          model.vf_cycles, bound_of(model));
  for (Pipe pipe : kVectorCorePipes)
    fprintf(file, "%s\"%s\": %.4f", pipe == kVectorCorePipes[0] ? "" : ", ", name_of(pipe),
            model.cycles ? model.spans[int(pipe)].busy() / model.cycles : 0);
  fputs("},\n\"hints\": [", file);
  write_hints(file, model);
  fputs("],\n\"spans\": [", file);
  write_spans(file, model);
  fputs("]}", file);
}

}  // namespace

void write_figures() {
  const char* path = getenv("NPUBENCH_FIGURES");
  if (!path || replay.is_running) return;
  FILE* file = fopen(path, "w");
  if (!file) return note("the counts could not be written: free some disk space, or set TMPDIR");
  fputs("{\"work\": ", file);
  write_work(file, counts());
  fprintf(file, ",\n\"reads_clock\": %s", model().is_read_by_clock ? "true" : "false");
  if (model().no_basis) {
    fprintf(file, ",\n\"model\": null, \"no_basis\": \"%s\"", model().no_basis);
  } else {
    fputs(",\n\"model\": ", file);
    write_model(file, model());
  }
  fputs("}\n", file);
  fclose(file);
}

}  // namespace npubench_cpu::ascend
