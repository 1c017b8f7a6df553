#include "core/scenario/sweep_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/scenario/scenario.h"

namespace overlapse {
namespace {

double positiveNumber(std::string_view text) {
  text = trimmed(text);
  double number = 0;
  const auto [rest, status] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  constexpr double kLargest = 1e6;
  if (status != std::errc() || rest != std::to_address(text.end()) || !(number > 0) || number > kLargest) {
    throw InputError("a factor must be a number above 0, and a million at most");
  }
  return number;
}

class Expander {
public:
  Expander(Quantity quantity, const SweepScale& scale) : quantity_(quantity), scale_(scale) {}

  void add(std::string_view text) {
    if (text.empty()) throw InputError("a value is missing between two commas");
    const auto dots = text.find("..");
    if (quantity_ == Quantity::None) {
      keep(std::string(text));
    } else if (dots == std::string_view::npos) {
      keep(exactQuantity(quantity_, numberOf(text)));
    } else {
      addRange(numberOf(text.substr(0, dots)), text.substr(dots + 2));
    }
  }

  std::vector<std::string> values() && { return std::move(values_); }

private:
  [[nodiscard]] std::uint64_t numberOf(std::string_view text) const {
    const std::string word = lowerCase(trimmed(text));
    const auto times = [&](std::size_t unitLength, double unit) {
      return static_cast<std::uint64_t>(
          std::max(1LL, std::llround(positiveNumber(word.substr(0, word.size() - unitLength)) * unit)));
    };
    if (quantity_ == Quantity::Count && word.ends_with("sm")) {
      return times(2, static_cast<double>(scale_.smCount));
    }
    if (quantity_ == Quantity::Bytes && word.ends_with('%')) {
      return times(1, static_cast<double>(scale_.freeDeviceBytes) / 100 / kMiB) * kMiB;
    }
    if (word.ends_with('%')) {
      throw InputError("only a size can be a share of the memory: leave out the % sign");
    }
    return parseQuantity(quantity_, text);
  }

  /// `rest` is what follows the dots: the end, and perhaps "x2" or "+8".
  void addRange(std::uint64_t from, std::string_view rest) {
    const auto sign = rest.find_first_of("xX*+");
    const std::uint64_t to = numberOf(rest.substr(0, sign));
    if (to < from) throw InputError("a range must end no lower than it begins");
    if (sign == std::string_view::npos || rest[sign] == '+') {
      const std::uint64_t step = sign == std::string_view::npos ? 1 : numberOf(rest.substr(sign + 1));
      if (step == 0) throw InputError("a range must add more than 0");
      for (std::uint64_t value = from; value <= to; value += step) keep(exactQuantity(quantity_, value));
      return;
    }
    constexpr double kLeastFactor = 1.01;
    const double factor = positiveNumber(rest.substr(sign + 1));
    if (factor < kLeastFactor || from == 0) {
      throw InputError("a range that multiplies needs a start above 0 and a factor of 1.01 or more");
    }
    for (int i = 0;; ++i) {
      const double value = std::round(static_cast<double>(from) * std::pow(factor, i));
      if (value > static_cast<double>(to)) return;
      keep(exactQuantity(quantity_, static_cast<std::uint64_t>(value)));
    }
  }

  void keep(std::string value) {
    if (std::ranges::count(values_, value) > 0) return;
    if (values_.size() == kMaxPoints) {
      throw InputError(
          fmt::format("a sweep can have {} points at most: take larger steps, as with x2", kMaxPoints));
    }
    values_.push_back(std::move(value));
  }

  Quantity quantity_;
  SweepScale scale_;
  std::vector<std::string> values_;
};

}  // namespace

std::vector<std::string> expandValues(std::span<const std::string> values, Quantity quantity,
                                      const SweepScale& scale) {
  Expander expander(quantity, scale);
  for (const std::string& value : values) {
    try {
      expander.add(value);
    } catch (const InputError& error) {
      throw InputError(fmt::format(R"(values has "{}", but {}.)", printable(value), error.what()));
    }
  }
  return std::move(expander).values();
}

}  // namespace overlapse
