#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace overlapse::import {

inline constexpr std::string_view kSqliteSignature{"SQLite format 3\0", 16};

/// Someone else's SQLite database, of any release of its tool. Only its plain tables are read: no view,
/// trigger or function in it is run, and nothing is written beside it. Failures throw Unreadable.
class Database {
public:
  /// One that was asked of a Table.
  enum class Column : int {};

  /// Some rows, taken out of SQLite so that another thread can read them.
  struct Rows {
    struct Cell {
      /// Or else where its bytes begin.
      std::int64_t value = 0;
      std::uint32_t size = 0;
      bool isInteger = false;
    };

    std::vector<Cell> cells;
    std::string bytes;

    void add(sqlite3_stmt* statement);
    void add(sqlite3_value* value);
  };

  /// The values are valid until the next row.
  class Row {
  public:
    Row(const Rows& rows, std::size_t firstCell) : rows_(&rows), firstCell_(firstCell) {}

    /// Nothing for NULL, and for what is no integer.
    std::optional<std::int64_t> operator[](Column column) const {
      const Rows::Cell& cell = rows_->cells[firstCell_ + static_cast<std::size_t>(column)];
      return cell.isInteger ? std::optional(cell.value) : std::nullopt;
    }
    /// Of text or a blob.
    [[nodiscard]] std::string_view bytes(Column column) const;

  private:
    const Rows* rows_;
    std::size_t firstCell_;
  };

  /// Ask it for columns by name, and then for its rows. A table that is missing has no rows.
  class Table {
  public:
    Table(Database& database, std::string_view name);

    /// Of integers, without which a row means nothing. Such a row is left out, and if all are, the file is
    /// refused.
    Column required(std::string_view name) { return add(name, Need::Required); }
    /// Of integers that every release writes. One that is missing reads as NULL, and counts as damage.
    Column expected(std::string_view name) { return add(name, Need::Expected); }
    /// Of what only some releases or some rows have.
    Column optional(std::string_view name) { return add(name, Need::Optional); }

    /// With some to spare, to make room for them. It is a guess, and 0 for a small table.
    [[nodiscard]] std::size_t likelyRows() const;
    void forEachRow(const std::function<void(const Row&)>& visit);
    /// For optional columns that rows turned out to need.
    void noteLacking(const std::vector<std::string>& columns) const;

  private:
    enum class Need : std::uint8_t { Required, Expected, Optional };

    struct Selected {
      std::string name;
      Need need;
      std::uint64_t gaps = 0;
    };

    Column add(std::string_view name, Need need);
    /// The least and the greatest, or two zeros if the table is not to be read in pieces.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> rowIds() const;
    void fetch(const std::string& columns, const std::function<void(const Rows&)>& take) const;
    void noteGaps(std::uint64_t rows) const;

    Database* database_;
    std::string name_;
    std::set<std::string, std::less<>> present_;
    std::vector<Selected> selected_;
  };

  static Database inFile(const fs::path& path);
  static Database inMemory(std::string bytes);

  [[nodiscard]] bool has(std::string_view table);
  Table table(std::string_view name) { return {*this, name}; }

  /// A sentence for each table so far that lacked values.
  [[nodiscard]] const std::vector<std::string>& damage() const { return damage_; }
  [[nodiscard]] std::uint64_t rowsLeftOut() const { return rowsLeftOut_; }

private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };

  Database(const std::string& uri, int flags);
  void query(const std::string& sql, const std::function<void(sqlite3_stmt*)>& visit);
  /// `rest` is what follows the columns in a statement.
  Rows collect(const std::string& columns, const std::string& rest, std::size_t cells);
  [[noreturn]] void fail() const;

  /// Empty unless it is in a file, which each thread can open for itself.
  std::string uri_;
  std::unique_ptr<std::string> bytes_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::vector<std::string> damage_;
  std::uint64_t rowsLeftOut_ = 0;
};

}  // namespace overlapse::import
