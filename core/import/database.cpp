#include "core/import/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/import/unreadable.h"

namespace overlapse::import {

namespace {

constexpr std::int64_t kRowsInPiece = 16'384;

}  // namespace

void Database::Rows::add(sqlite3_stmt* statement) {
  for (int column = 0, count = sqlite3_data_count(statement); column < count; ++column) {
    add(sqlite3_column_value(statement, column));
  }
}

void Database::Rows::add(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  Cell& cell = cells.emplace_back();
  if (type == SQLITE_INTEGER) {
    cell.value = sqlite3_value_int64(value);
    cell.isInteger = true;
  } else if (const void* data = type == SQLITE_NULL ? nullptr : sqlite3_value_blob(value)) {
    cell.value = std::ssize(bytes);
    cell.size = static_cast<std::uint32_t>(sqlite3_value_bytes(value));
    bytes.append(static_cast<const char*>(data), cell.size);
  }
}

std::string_view Database::Row::bytes(Column column) const {
  const Rows::Cell& cell = rows_->cells[firstCell_ + static_cast<std::size_t>(column)];
  return cell.isInteger
             ? ""
             : std::string_view(rows_->bytes).substr(static_cast<std::size_t>(cell.value), cell.size);
}

void Database::Closer::operator()(sqlite3* connection) const {
  sqlite3_close(connection);
}

Database::Database(const std::string& uri, int flags) {
  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(uri.c_str(), &connection, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) fail();
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

Database Database::inFile(const fs::path& path) {
  const std::u8string whole = fs::absolute(path).generic_u8string();
  // The host stays empty, also before a drive's letter or a network path.
  std::string uri = whole.starts_with('/') ? "file://" : "file:///";
  for (const char8_t c : whole) {
    uri += c == '/' ? "/" : fmt::format("%{:02x}", static_cast<unsigned>(c));
  }
  // As immutable it takes no lock and makes no journal, so it also opens on a read-only share.
  uri += "?immutable=1";
  Database database(uri, SQLITE_OPEN_READONLY);
  database.uri_ = std::move(uri);
  return database;
}

Database Database::inMemory(std::string bytes) {
  Database database(":memory:", SQLITE_OPEN_READWRITE);
  database.bytes_ = std::make_unique<std::string>(std::move(bytes));
  const auto size = std::ssize(*database.bytes_);
  if (sqlite3_deserialize(database.connection_.get(), "main",
                          reinterpret_cast<unsigned char*>(database.bytes_->data()), size, size,
                          SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
    database.fail();
  }
  return database;
}

void Database::fail() const {
  if (sqlite3_errcode(connection_.get()) == SQLITE_NOMEM) throw std::bad_alloc();
  throw Unreadable(fmt::format("is a database that is cut off or damaged ({}). Copy or export it again.",
                               printable(sqlite3_errmsg(connection_.get()))));
}

void Database::query(const std::string& sql, const std::function<void(sqlite3_stmt*)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, &sqlite3_finalize);
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit(prepared);
  if (status != SQLITE_DONE) fail();
}

// A function is handed the values of a row at once, which saves a call into SQLite for each.
Database::Rows Database::collect(const std::string& columns, const std::string& rest, std::size_t cells) {
  Rows rows;
  rows.cells.reserve(cells);
  const auto addRow = [](sqlite3_context* context, int count, sqlite3_value** values) {
    try {
      auto* own = static_cast<Rows*>(sqlite3_user_data(context));
      for (sqlite3_value* value : std::span(values, static_cast<std::size_t>(count))) own->add(value);
    } catch (const std::bad_alloc&) {
      sqlite3_result_error_nomem(context);
    }
  };
  if (sqlite3_create_function(connection_.get(), "collect", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &rows,
                              nullptr, addRow, [](sqlite3_context*) {}) != SQLITE_OK) {
    fail();
  }
  query(fmt::format("SELECT collect({}) {}", columns, rest), [](sqlite3_stmt*) {});
  return rows;
}

// The names of tables and columns in these statements are all ours.

bool Database::has(std::string_view table) {
  bool found = false;
  query(
      fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name = '{}'", table),
      [&](sqlite3_stmt*) { found = true; });
  return found;
}

Database::Table::Table(Database& database, std::string_view name) : database_(&database), name_(name) {
  if (!database.has(name)) return;
  database.query(fmt::format("PRAGMA table_info({})", name), [&](sqlite3_stmt* statement) {
    constexpr Column kColumnName{1};
    Rows rows;
    rows.add(statement);
    present_.emplace(Row(rows, 0).bytes(kColumnName));
  });
}

Database::Column Database::Table::add(std::string_view name, Need need) {
  selected_.push_back({std::string(name), need});
  return static_cast<Column>(selected_.size() - 1);
}

std::pair<std::int64_t, std::int64_t> Database::Table::rowIds() const {
  constexpr std::int64_t kSmallestRow = 8;
  std::pair<std::int64_t, std::int64_t> ids;
  if (database_->uri_.empty() || present_.empty() || present_.contains("rowid")) return ids;
  try {
    database_->query(
        fmt::format("SELECT (SELECT min(rowid) FROM {0}), (SELECT max(rowid) FROM {0}), page_count * "
                    "page_size FROM pragma_page_count, pragma_page_size",
                    name_),
        [&](sqlite3_stmt* row) {
          const std::pair found{sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
          if (found.first >= 0 && found.second >= 2 * kRowsInPiece &&
              found.second <= sqlite3_column_int64(row, 2) / kSmallestRow) {
            ids = found;
          }
        });
  } catch (const Unreadable&) {
    return {};  // It has no row ids, or else reading it will find the damage too.
  }
  return ids;
}

std::size_t Database::Table::likelyRows() const {
  const auto [first, last] = rowIds();
  return static_cast<std::size_t>(last - first) / 4 * 5;
}

// Most of an import is SQLite taking its records apart. So a large table is read in pieces, each by a thread.
void Database::Table::fetch(const std::string& columns, const std::function<void(const Rows&)>& take) const {
  const auto [first, last] = rowIds();
  if (last == 0) {
    Rows rows;
    database_->query(fmt::format("SELECT {} FROM {}", columns, name_), [&](sqlite3_stmt* row) {
      rows.add(row);
      if (rows.cells.size() > kRowsInPiece || rows.bytes.size() > kMiB) take(std::exchange(rows, {}));
    });
    take(rows);
    return;
  }
  const auto fetchPiece = [&, start = first](std::size_t piece) {
    const std::int64_t from = start + (static_cast<std::int64_t>(piece) * kRowsInPiece);
    return Database(database_->uri_, SQLITE_OPEN_READONLY)
        .collect(columns,
                 fmt::format("FROM {} WHERE rowid >= {} AND rowid < {}", name_, from, from + kRowsInPiece),
                 kRowsInPiece * selected_.size());
  };
  inParallel(static_cast<std::size_t>((last - first) / kRowsInPiece) + 1, fetchPiece, take);
}

void Database::Table::forEachRow(const std::function<void(const Row&)>& visit) {
  if (present_.empty()) return;
  std::vector<std::string> names;
  names.reserve(selected_.size());
  for (const Selected& column : selected_) {
    names.push_back(present_.contains(column.name) ? fmt::format("[{}]", column.name) : "NULL");
  }
  std::uint64_t rows = 0;
  fetch(fmt::to_string(fmt::join(names, ",")), [&](const Rows& fetched) {
    for (std::size_t first = 0; first < fetched.cells.size(); first += selected_.size(), ++rows) {
      bool usable = true;
      for (std::size_t cell = first; Selected& column : selected_) {
        if (!fetched.cells[cell++].isInteger && column.need != Need::Optional) {
          ++column.gaps;
          usable = usable && column.need != Need::Required;
        }
      }
      if (usable) {
        visit(Row(fetched, first));
      } else {
        ++database_->rowsLeftOut_;
      }
    }
  });
  noteGaps(rows);
}

void Database::Table::noteGaps(std::uint64_t rows) const {
  std::vector<std::string> lacking;
  for (const auto& [name, need, gaps] : selected_) {
    if (gaps == 0) continue;
    if (need == Need::Required && gaps == rows) {
      throw Unreadable(fmt::format("is damaged: its table {} has no {} {}. Export it again.", name_,
                                   present_.contains(name) ? "numbers in the column" : "column", name));
    }
    lacking.push_back(
        gaps == rows ? name : fmt::format("{} in {} of {} rows", name, formatCount(gaps), formatCount(rows)));
  }
  noteLacking(lacking);
}

void Database::Table::noteLacking(const std::vector<std::string>& columns) const {
  if (columns.empty()) return;
  database_->damage_.push_back(fmt::format(
      "The file is damaged or was trimmed: its table {} lacks {}. Findings can be wrong for that reason.",
      name_, listed(columns)));
}

}  // namespace overlapse::import
