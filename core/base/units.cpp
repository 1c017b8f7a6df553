#include "core/base/units.h"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace overlapse {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t size;
};
using Units = std::span<const Unit>;

// Largest first.
constexpr auto kShownTimes =
    std::to_array<Unit>({{"s", 1'000'000'000}, {"ms", 1'000'000}, {"µs", 1000}, {"ns", 1}});
constexpr auto kShownSizes =
    std::to_array<Unit>({{"TiB", 1024 * kGiB}, {"GiB", kGiB}, {"MiB", kMiB}, {"KiB", kKiB}, {"B", 1}});

// Writing takes the first unit that divides the value, so units after the one of size 1 are only read.
constexpr auto kTimes = std::to_array<Unit>({{"h", 3'600'000'000'000},
                                             {"min", 60'000'000'000},
                                             {"s", 1'000'000'000},
                                             {"ms", 1'000'000},
                                             {"us", 1000},
                                             {"ns", 1},
                                             {"\u00b5s", 1000},
                                             {"\u03bcs", 1000}});
constexpr auto kSizes = std::to_array<Unit>({{"TiB", 1024 * kGiB},
                                             {"GiB", kGiB},
                                             {"MiB", kMiB},
                                             {"KiB", kKiB},
                                             {"B", 1},
                                             {"", 1},
                                             {"kB", 1000},
                                             {"MB", 1'000'000},
                                             {"GB", 1'000'000'000},
                                             {"TB", 1'000'000'000'000}});
constexpr auto kCounts = std::to_array<Unit>(
    {{"Gi", kGiB}, {"Mi", kMiB}, {"", 1}, {"Ki", kKiB}, {"k", 1000}, {"M", 1'000'000}, {"G", 1'000'000'000}});

std::uint64_t magnitude(Nanos duration) {
  return static_cast<std::uint64_t>(std::abs(duration.count()));
}

Unit unitFor(std::uint64_t value, Units units) {
  const auto found = std::ranges::find_if(units, [&](const Unit& unit) { return value >= unit.size; });
  return found == units.end() ? units.back() : *found;
}

int decimalsFor(double value) {
  if (value >= 99.95) return 0;
  return value >= 9.995 ? 1 : 2;
}

std::string exact(std::uint64_t value, Units units) {
  const Unit& unit = *std::ranges::find_if(
      units, [&](const Unit& u) { return u.size == 1 || (value != 0 && value % u.size == 0); });
  return std::string(trimmed(fmt::format("{} {}", value / unit.size, unit.name)));
}

std::uint64_t parse(std::string_view text, Units units, std::string_view expected) {
  text = trimmed(text);
  if (text.find(',') != std::string_view::npos) {
    throw InputError("a comma can mean thousands or a fraction: leave it out, or write a point");
  }
  double number = 0;
  const char* const first = std::to_address(text.begin());
  const auto [rest, status] = std::from_chars(first, first + text.size(), number);
  const auto name = trimmed(text.substr(static_cast<std::size_t>(rest - first)));
  const auto unit =
      std::ranges::find_if(units, [&](const Unit& u) { return equalIgnoringCase(u.name, name); });
  if (status != std::errc() || unit == units.end() || std::isnan(number)) {
    throw InputError(fmt::format("it must be {}", expected));
  }
  if (number < 0) throw InputError("it cannot be negative");
  const double value = number * static_cast<double>(unit->size);
  if (value > 0x1p53) throw InputError("that is too large");
  if (unit->size == 1 && value != std::floor(value)) throw InputError("it must be a whole number");
  return static_cast<std::uint64_t>(std::llround(value));
}

}  // namespace

std::string formatDuration(Nanos duration) {
  // The half step keeps 999.7 µs from reading "1000 µs".
  const Unit unit = unitFor(magnitude(duration) + (magnitude(duration) / 1999), kShownTimes);
  const double value = static_cast<double>(duration.count()) / static_cast<double>(unit.size);
  return fmt::format("{:.{}f} {}", value, unit.size == 1 ? 0 : decimalsFor(std::abs(value)), unit.name);
}

std::string formatBytes(std::uint64_t bytes) {
  const Unit unit = unitFor(bytes, kShownSizes);
  const double value = static_cast<double>(bytes) / static_cast<double>(unit.size);
  return fmt::format("{:.{}f} {}", value, bytes % unit.size == 0 ? 0 : decimalsFor(value), unit.name);
}

std::string formatBandwidth(double gigabytesPerSecond) {
  const bool slow = gigabytesPerSecond > 0 && gigabytesPerSecond < 0.1;
  const double rate = gigabytesPerSecond * (slow ? 1000 : 1);
  return fmt::format("{:.{}f} {}", rate, decimalsFor(rate), slow ? "MB/s" : "GB/s");
}

std::string formatBandwidth(std::uint64_t bytes, Nanos duration) {
  if (duration <= Nanos{}) return "–";
  return formatBandwidth(static_cast<double>(bytes) / static_cast<double>(duration.count()));
}

std::string formatCount(std::uint64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string formatCount(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", formatCount(count), count == 1 ? one : many);
}

std::string formatShare(double share) {
  if (share == 0 || share == 1) return fmt::format("{:.0f}%", share * 100);
  if (share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", share * 100);
}

std::string formatOffset(Nanos offset, Nanos largest, Nanos step) {
  const Unit unit = unitFor(magnitude(largest), kShownTimes);
  int decimals = 0;
  for (auto size = unit.size; size > std::max<std::uint64_t>(magnitude(step), 1); size /= 10) ++decimals;
  return fmt::format("{:.{}f} {}", static_cast<double>(offset.count()) / static_cast<double>(unit.size),
                     decimals, unit.name);
}

std::string exactDuration(Nanos duration) {
  return exact(magnitude(duration), kTimes);
}

std::string exactBytes(std::uint64_t bytes) {
  return exact(bytes, kSizes);
}

std::string exactCount(std::uint64_t count) {
  return exact(count, kCounts);
}

Nanos parseDuration(std::string_view text) {
  return Nanos(parse(text, kTimes, "a time with its unit (ns, us, ms, s, min or h), such as \"1.5 ms\""));
}

std::uint64_t parseBytes(std::string_view text) {
  return parse(text, kSizes, "a size such as 4096 or \"256 MiB\"");
}

std::uint64_t parseCount(std::string_view text) {
  return parse(text, kCounts, "a whole number such as 1000 or \"16 Mi\"");
}

std::string formatQuantity(Quantity quantity, std::uint64_t value) {
  if (quantity == Quantity::Duration) return formatDuration(Nanos(value));
  return quantity == Quantity::Bytes ? formatBytes(value) : formatCount(value);
}

std::string exactQuantity(Quantity quantity, std::uint64_t value) {
  if (quantity == Quantity::Duration) return exactDuration(Nanos(value));
  return quantity == Quantity::Bytes ? exactBytes(value) : exactCount(value);
}

std::uint64_t parseQuantity(Quantity quantity, std::string_view text) {
  if (quantity == Quantity::Duration) return magnitude(parseDuration(text));
  return quantity == Quantity::Bytes ? parseBytes(text) : parseCount(text);
}

}  // namespace overlapse
