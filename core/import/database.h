#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace overlapse::import {

inline constexpr std::string_view kSqliteSignature{"SQLite format 3\0", 16};

/// Someone else's SQLite database, of any release of its tool. Only its plain tables are read: no view,
/// trigger or function in it is run, and nothing is written beside it. Failures throw Unreadable.
class Database {
public:
  /// The values are valid until the next row.
  class Row {
  public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    /// Nothing for NULL, and for what is no integer.
    std::optional<std::int64_t> operator[](int column) const;
    /// Of text or a blob.
    [[nodiscard]] std::string_view bytes(int column) const;

  private:
    sqlite3_stmt* statement_;
  };

  static Database inFile(const fs::path& path);
  static Database inMemory(std::string bytes);

  [[nodiscard]] bool has(std::string_view table);
  /// A table that is missing has no rows, and a column that is missing reads as NULL.
  void each(std::string_view table, std::initializer_list<std::string_view> columns,
            const std::function<void(const Row&)>& visit);

private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };

  Database(const std::string& uri, int flags);
  void query(const std::string& sql, const std::function<void(const Row&)>& visit);
  [[noreturn]] void fail() const;

  std::unique_ptr<std::string> bytes_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

}  // namespace overlapse::import
