#include "kernels/tracer/stacks/frame_rules_linux.h"

#include <algorithm>
#include <ranges>

#include "kernels/tracer/stacks/checked_memory.h"

// The formats are in the Linux Standard Base, "Exception Frames", and in DWARF 5, section 6.4.
namespace overlapse::tracer {
namespace {

using Is = FrameRule::Value::Is;

/// Reads a copy of memory. Beyond its end there are zeros.
class TableBytes {
public:
  TableBytes() = default;
  TableBytes(Address start, std::string bytes) : start_(start), bytes_(std::move(bytes)) {}

  /// The entry that has its length at that address. Empty if it cannot be read.
  static TableBytes ofEntry(Address address) {
    constexpr std::uint32_t kLongest = 1U << 20U;
    std::string bytes(std::min(CheckedMemory().read<std::uint32_t>(address), kLongest), '\0');
    const Address start = address + sizeof(std::uint32_t);
    return copyIfReadable(start, bytes) ? TableBytes(start, std::move(bytes)) : TableBytes();
  }

  [[nodiscard]] bool atEnd() const { return read_ >= bytes_.size(); }
  [[nodiscard]] Address here() const { return start_ + read_; }

  std::uint8_t byte() { return atEnd() ? 0 : static_cast<std::uint8_t>(bytes_[read_++]); }

  std::uint64_t fixed(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= std::uint64_t{byte()} << (8 * i);
    return value;
  }

  std::int64_t varint(bool isSigned = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
      const std::uint8_t next = byte();
      value |= std::uint64_t{next & 127U} << shift;
      if ((next & 128U) != 0) continue;
      if (isSigned && (next & 64U) != 0) value |= ~std::uint64_t{0} << (shift + 7);
      break;
    }
    return static_cast<std::int64_t>(value);
  }

  /// `encoding` has its size in the lower half, and what it counts from in the upper.
  Address pointer(std::uint8_t encoding) {
    const Address from = (encoding & 0x70U) == 0x10U ? here() : 0;
    switch (encoding & 0xFU) {
      case 0x1: return from + static_cast<Address>(varint());
      case 0x2: return from + fixed(2);
      case 0x3: return from + fixed(4);
      case 0x9: return from + static_cast<Address>(varint(true));
      case 0xA: return from + static_cast<Address>(static_cast<std::int16_t>(fixed(2)));
      case 0xB: return from + static_cast<Address>(static_cast<std::int32_t>(fixed(4)));
      default: return from + fixed(8);
    }
  }

  /// The bytes that come next, after their number.
  TableBytes block() {
    const auto size = static_cast<std::size_t>(varint());
    TableBytes inner(here(), bytes_.substr(read_, size));
    read_ += inner.bytes_.size();
    return inner;
  }

private:
  Address start_ = 0;
  std::string bytes_;
  std::size_t read_ = 0;
};

/// What the entries of many functions have in common: a CIE.
struct CommonEntry {
  std::int64_t codeUnit = 0;
  std::int64_t dataUnit = 0;
  std::uint8_t encoding = 0;
  bool hasExtras = false;
  bool isOfSignal = false;
  TableBytes instructions;
};

CommonEntry commonEntryAt(Address address) {
  TableBytes bytes = TableBytes::ofEntry(address);
  bytes.fixed(5);  // Its id and its version.
  std::string extras;
  for (std::uint8_t letter = bytes.byte(); letter != 0; letter = bytes.byte()) {
    extras += static_cast<char>(letter);
  }
  CommonEntry common{.codeUnit = bytes.varint(),
                     .dataUnit = bytes.varint(true),
                     .hasExtras = extras.starts_with('z'),
                     .isOfSignal = extras.find('S') != std::string::npos};
  bytes.byte();  // The register of the return address.
  TableBytes data = common.hasExtras ? bytes.block() : TableBytes();
  for (const char extra : extras) {
    if (extra == 'R') common.encoding = data.byte();
    if (extra == 'L') data.byte();
    if (extra == 'P') data.pointer(data.byte());
  }
  common.instructions = std::move(bytes);
  return common;
}

FrameRule::Value valueThat(Is is, std::int64_t base, std::int64_t offset) {
  if (base < 0 || std::cmp_greater_equal(base, kRegisterCount) || !std::in_range<std::int32_t>(offset)) {
    return {Is::Unknown};
  }
  return {is, static_cast<std::uint8_t>(base), static_cast<std::int32_t>(offset)};
}

/// Compilers use only a register plus a number, for a frame that they align and for that of a signal. With
/// `isPlace`, the expression tells where the value is.
FrameRule::Value valueOfExpression(TableBytes bytes, bool isPlace) {
  constexpr std::uint8_t kFirstRegister = 0x70;
  constexpr std::uint8_t kRead = 0x06;
  const int base = bytes.byte() - kFirstRegister;
  const std::int64_t offset = bytes.varint(true);
  if (bytes.atEnd()) return valueThat(isPlace ? Is::InMemory : Is::Sum, base, offset);
  return valueThat(!isPlace && bytes.byte() == kRead && bytes.atEnd() ? Is::InMemory : Is::Unknown, base,
                   offset);
}

/// Carries out the instructions of an entry, as far as one instruction of its function.
class RuleMaker {
public:
  RuleMaker(const CommonEntry& common, AddressRange function, Address wanted)
      : common_(&common),
        rule_{.function = function, .top = {Is::Unknown}, .isOfSignal = common.isOfSignal},
        reached_(function.start),
        wanted_(wanted) {}

  std::optional<FrameRule> ruleFrom(TableBytes own) && {
    if (!run(common_->instructions)) return std::nullopt;
    initial_ = rule_;
    return run(std::move(own)) ? std::optional(rule_) : std::nullopt;
  }

private:
  /// False at an instruction that it does not know.
  bool run(TableBytes bytes) {
    while (!bytes.atEnd() && reached_ <= wanted_) {
      const std::uint8_t code = bytes.byte();
      const std::uint8_t operand = code & 63U;
      switch (code >> 6U) {
        case 1: advance(operand); break;
        case 2: set(operand, inFrame(bytes.varint())); break;
        case 3: restore(operand); break;
        default:
          if (!runOther(code, bytes) && !runForTop(code, bytes) && !runForRegister(code, bytes)) return false;
      }
    }
    return true;
  }

  bool runOther(std::uint8_t code, TableBytes& bytes) {
    switch (code) {
      case 0x00: break;
      case 0x01: reached_ = bytes.pointer(common_->encoding); break;
      case 0x02: advance(bytes.fixed(1)); break;
      case 0x03: advance(bytes.fixed(2)); break;
      case 0x04: advance(bytes.fixed(4)); break;
      case 0x0A: remembered_.push_back(rule_); break;
      case 0x0B:
        if (remembered_.empty()) return false;
        rule_ = remembered_.back();
        remembered_.pop_back();
        break;
      case 0x2E: bytes.varint(); break;  // The size of the arguments.
      default: return false;
    }
    return true;
  }

  bool runForTop(std::uint8_t code, TableBytes& bytes) {
    std::int64_t base = rule_.top.base;
    std::int64_t offset = rule_.top.offset;
    if (code == 0x0C || code == 0x0D || code == 0x12) base = bytes.varint();
    switch (code) {
      case 0x0C:
      case 0x0E: offset = bytes.varint(); break;
      case 0x12:
      case 0x13: offset = bytes.varint(true) * common_->dataUnit; break;
      case 0x0D: break;
      case 0x0F: rule_.top = valueOfExpression(bytes.block(), false); return true;
      default: return false;
    }
    rule_.top = valueThat(Is::Sum, base, offset);
    return true;
  }

  bool runForRegister(std::uint8_t code, TableBytes& bytes) {
    const std::int64_t index = bytes.varint();
    switch (code) {
      case 0x05: set(index, inFrame(bytes.varint())); break;
      case 0x06: restore(index); break;
      case 0x07: set(index, {Is::Unknown}); break;
      case 0x08: set(index, {Is::Unchanged}); break;
      case 0x09: set(index, valueThat(Is::Sum, bytes.varint(), 0)); break;
      case 0x10: set(index, valueOfExpression(bytes.block(), true)); break;
      case 0x11: set(index, inFrame(bytes.varint(true))); break;
      case 0x16: set(index, valueOfExpression(bytes.block(), false)); break;
      default: return false;
    }
    return true;
  }

  [[nodiscard]] FrameRule::Value inFrame(std::int64_t units) const {
    return valueThat(Is::InFrame, 0, units * common_->dataUnit);
  }

  void advance(std::uint64_t units) { reached_ += units * static_cast<Address>(common_->codeUnit); }

  // Those of the vector unit are of no use here.
  void set(std::int64_t index, FrameRule::Value value) {
    if (const auto at = static_cast<std::size_t>(index); at < kRegisterCount) rule_.registers.at(at) = value;
  }

  void restore(std::int64_t index) {
    set(index, initial_.registers.at(static_cast<std::size_t>(index) % kRegisterCount));
  }

  const CommonEntry* common_;
  FrameRule rule_;
  FrameRule initial_;
  std::vector<FrameRule> remembered_;
  Address reached_;
  Address wanted_;
};

/// The entry of the last function that starts at or before the instruction, by the sorted index that the
/// linker makes. 0 if there is none.
Address entryBefore(Address instruction, Address index) {
  // Version 1, with four bytes for each number. No linker writes another.
  constexpr std::uint32_t kUsualHeader = 0x3B'03'1B'01;
  CheckedMemory memory;
  if (memory.read<std::uint32_t>(index) != kUsualHeader) return 0;
  const auto field = [&](std::uint32_t row, Address column) {
    return index + static_cast<Address>(memory.read<std::int32_t>(index + 12 + (8 * Address{row}) + column));
  };
  std::uint32_t low = 0;
  for (auto high = memory.read<std::uint32_t>(index + 8); low < high;) {
    const std::uint32_t middle = low + ((high - low) / 2);
    if (field(middle, 0) <= instruction) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low == 0 ? 0 : field(low - 1, 4);
}

std::optional<FrameRule> readRule(Address instruction, Address index) {
  TableBytes entry = TableBytes::ofEntry(entryBefore(instruction, index));
  if (entry.atEnd()) return std::nullopt;
  const Address start = entry.here();
  const CommonEntry common = commonEntryAt(start - entry.fixed(4));
  AddressRange function{entry.pointer(common.encoding)};
  function.end = function.start + entry.pointer(common.encoding & 0xFU);
  if (!function.contains(instruction)) return std::nullopt;
  if (common.hasExtras) entry.block();
  return RuleMaker(common, function, instruction).ruleFrom(std::move(entry));
}

Address startOfBinary(const Binary& binary) {
  return binary.range.start;
}

}  // namespace

bool FrameRules::refresh() {
  constexpr std::size_t kMostRules = 1U << 16U;
  const LoaderCounts counts = loaderCounts();
  if (counts == counts_ && rules_.size() <= kMostRules) return false;
  counts_ = counts;
  rules_.clear();
  binaries_ = loadedBinaries();
  std::ranges::sort(binaries_, {}, startOfBinary);
  return true;
}

const Binary* FrameRules::binaryAt(Address address) const {
  const auto next = std::ranges::upper_bound(binaries_, address, {}, startOfBinary);
  return next != binaries_.begin() && (next - 1)->range.contains(address) ? &*(next - 1) : nullptr;
}

const FrameRule* FrameRules::at(Address instruction) {
  const Binary* binary = binaryAt(instruction);
  if (binary == nullptr) return nullptr;
  const auto [known, isNew] = rules_.try_emplace(instruction);
  if (isNew) known->second = readRule(instruction, binary->unwindIndex);
  return known->second ? &*known->second : nullptr;
}

}  // namespace overlapse::tracer
