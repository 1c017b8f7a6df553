#include "core/import/database.h"

#include <set>

#include <fmt/format.h>
#include <sqlite3.h>

#include "core/base/text.h"
#include "core/import/unreadable.h"

namespace overlapse::import {

std::optional<std::int64_t> Database::Row::operator[](int column) const {
  if (sqlite3_column_type(statement_, column) != SQLITE_INTEGER) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return data == nullptr
             ? std::string_view()
             : std::string_view(data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column)));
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
  return {uri + "?immutable=1", SQLITE_OPEN_READONLY};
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
  throw Unreadable(fmt::format("is a database that is cut off or damaged ({}). Copy or export it again.",
                               printable(sqlite3_errmsg(connection_.get()))));
}

void Database::query(const std::string& sql, const std::function<void(const Row&)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, &sqlite3_finalize);
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit(Row(prepared));
  if (status != SQLITE_DONE) fail();
}

// The names of tables and columns in these statements are all ours.

bool Database::has(std::string_view table) {
  bool found = false;
  query(
      fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name = '{}'", table),
      [&](const Row&) { found = true; });
  return found;
}

void Database::each(std::string_view table, std::initializer_list<std::string_view> columns,
                    const std::function<void(const Row&)>& visit) {
  if (!has(table)) return;
  std::set<std::string, std::less<>> present;
  query(fmt::format("PRAGMA table_info({})", table), [&](const Row& row) { present.emplace(row.bytes(1)); });
  std::vector<std::string> selected;
  for (const std::string_view column : columns) {
    selected.push_back(present.contains(column) ? fmt::format("[{}]", column) : "NULL");
  }
  query(fmt::format("SELECT {} FROM {}", fmt::join(selected, ","), table), visit);
}

}  // namespace overlapse::import
