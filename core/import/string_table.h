#pragma once

#include <string>
#include <unordered_map>

#include <fmt/core.h>

#include "core/import/builder.h"
#include "core/import/database.h"
#include "core/import/unreadable.h"

namespace overlapse::import {

/// The table to which a database's records refer for their text. Only what is asked for becomes a name of the
/// capture: the rest holds paths, hosts and command lines.
class StringTable {
public:
  StringTable(Database& database, std::string_view tableName, std::string_view idColumn, Builder& out)
      : out_(&out), tableName_(tableName) {
    auto table = database.table(tableName);
    const auto id = table.required(idColumn);
    const auto value = table.optional("value");
    table.forEachRow([&](const Database::Row& row) { entries_[*row[id]].text = row.bytes(value); });
  }

  [[nodiscard]] std::string_view text(Number id) const {
    const auto entry = entries_.find(id.value_or(-1));
    return entry == entries_.end() ? std::string_view() : entry->second.text;
  }

  /// For what a program may leave without a name.
  NameId name(Number id) { return text(id).empty() ? out_->name("(no name)") : requiredName(id); }

  /// For a kernel or a call. `tidy` is applied to each text once. Throws Unreadable.
  template <typename Tidy = std::identity>
  NameId requiredName(Number id, Tidy tidy = {}) {
    Entry& entry = entries_[id.value_or(-1)];
    if (entry.text.empty()) {
      throw Unreadable(fmt::format(
          "is damaged: its table {} lacks the names of its kernels or calls. Export it again.", tableName_));
    }
    if (!entry.name) entry.name = out_->name(tidy(std::string_view(entry.text)));
    return *entry.name;
  }

private:
  struct Entry {
    std::string text;
    std::optional<NameId> name;
  };

  Builder* out_;
  std::string tableName_;
  std::unordered_map<std::int64_t, Entry> entries_;
};

}  // namespace overlapse::import
