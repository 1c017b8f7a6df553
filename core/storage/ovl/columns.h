#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A table's payload is a list of byte strings, one for each column. A column holds the difference of each
// value from the one before, zigzag and varint coded, which leaves zstd little but small repeating numbers.
namespace overlapse::ovl {

/// Each string is preceded by its length.
std::string joinStrings(std::span<const std::string> strings);
/// Throws Damage.
std::vector<std::string_view> splitStrings(std::string_view payload);

void encodeColumn(std::span<const std::int64_t> values, std::string& bytes);
/// Throws Damage unless `bytes` holds exactly as many values.
void decodeColumn(std::string_view bytes, std::span<std::int64_t> values);

/// Rows of `Width` integers on their way into or out of one block.
template <std::size_t Width>
class Columns {
public:
  using Fields = std::array<std::int64_t, Width>;

  explicit Columns(std::size_t rows) : rows_(rows), values_(Width * rows) {}

  void set(std::size_t row, const Fields& fields) {
    for (std::size_t i = 0; i < Width; ++i) values_[(i * rows_) + row] = fields[i];
  }

  [[nodiscard]] Fields get(std::size_t row) const {
    Fields fields{};
    for (std::size_t i = 0; i < Width; ++i) fields[i] = values_[(i * rows_) + row];
    return fields;
  }

  std::span<std::int64_t> column(std::size_t index) {
    return std::span(values_).subspan(index * rows_, rows_);
  }

private:
  std::size_t rows_;
  std::vector<std::int64_t> values_;
};

}  // namespace overlapse::ovl
