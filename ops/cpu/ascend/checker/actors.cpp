// Numbers each call of the source, and puts it into words.
#include <vector>

#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

struct Entry {
  Actor actor;
  uint32_t next;  // in its bucket
};

std::vector<Entry*> entries = {new Entry{{"the host", nullptr, Pipe::S, Form::pointer, Use::write, false, nullptr}, 0}};
uint32_t buckets[4096];

}  // namespace

uint32_t number_of(const Actor& actor) {
  uint32_t& first = buckets[((actor.site->key >> 52) + int(actor.use)) % 4096];
  for (uint32_t number = first; number; number = entries[number]->next) {
    const Actor& known = entries[number]->actor;
    if (known.site == actor.site && known.use == actor.use && known.name == actor.name && known.pipe == actor.pipe &&
        known.form == actor.form && known.lost_write == actor.lost_write)
      return number;
  }
  entries.push_back(new Entry{actor, first});
  return first = entries.size() - 1;
}

const Actor& actor_of(uint32_t number) { return entries[number]->actor; }

Text describe(const Actor& actor) {
  return format("%s%s (%s)", actor.name, place(actor.site).text, name_of(actor.pipe));
}

Text describe(Stamp stamp) {
  const Text call = describe(actor_of(stamp.actor));
  if (stamp.core_serial == present_core->serial) return call;
  if (stamp.core_serial < first_serial) return format("%s of an earlier launch", call.text);
  return format("%s on %s", call.text, core_name(stamp.core_serial - first_serial).text);
}

}  // namespace npubench_cpu::ascend
