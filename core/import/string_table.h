#pragma once

#include <string>
#include <unordered_map>

#include "core/import/builder.h"
#include "core/import/database.h"

namespace overlapse::import {

/// The table to which a database's records refer for their text. Only what is asked for becomes a name of the
/// capture: the rest holds paths, hosts and command lines.
class StringTable {
public:
  StringTable(Database& database, std::string_view table, std::string_view idColumn, Builder& out)
      : out_(&out) {
    database.each(table, {idColumn, "value"},
                  [&](const Database::Row& row) { entries_[row[0].value_or(-1)].text = row.bytes(1); });
  }

  [[nodiscard]] std::string_view text(Number id) const {
    const auto entry = entries_.find(id.value_or(-1));
    return entry == entries_.end() ? std::string_view() : entry->second.text;
  }

  /// `tidy` is applied to each text once.
  template <typename Tidy = std::identity>
  NameId name(Number id, Tidy tidy = {}) {
    Entry& entry = entries_[id.value_or(-1)];
    if (!entry.name) {
      entry.name = out_->name(tidy(entry.text.empty() ? std::string_view("(no name)") : entry.text));
    }
    return *entry.name;
  }

private:
  struct Entry {
    std::string text;
    std::optional<NameId> name;
  };

  Builder* out_;
  std::unordered_map<std::int64_t, Entry> entries_;
};

}  // namespace overlapse::import
