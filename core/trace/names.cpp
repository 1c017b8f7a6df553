#include "core/trace/names.h"

namespace overlapse {

NameId NameTable::intern(std::string_view name) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  const NameId id = names_.add(std::string(name));
  ids_.emplace(name, id);
  return id;
}

}  // namespace overlapse
