#include <bit>
#include <cstdint>
#include <cwchar>
#include <utility>

// MinGW's libstdc++ 12 writes a path as UTF-8, but reads one from a char string through mbrtowc, in a code
// page that its C runtime cannot make UTF-8. So the linker sends those calls here (--wrap).
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the name is the linker's.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* letter, const char* text, std::size_t size,
                                      std::mbstate_t* state) {
  constexpr auto kInvalid = static_cast<std::size_t>(-1);
  const auto byte = [&](std::size_t i) -> std::uint32_t { return static_cast<std::uint8_t>(text[i]); };
  const auto give = [&](std::uint32_t value, std::size_t used) {
    if (letter != nullptr) *letter = static_cast<wchar_t>(value);
    return used;
  };
  if (text == nullptr || size == 0) return 0;
  // Four bytes make two units of UTF-16: the first three give one, and the state carries their last bits
  // over.
  if (state != nullptr && *state != 0) {
    return give(static_cast<std::uint32_t>(std::exchange(*state, 0)) | (byte(0) & 0x3FU), 1);
  }

  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(text[0])));
  if (length == 0) return give(byte(0), byte(0) == 0 ? 0 : 1);
  if (length == 1 || length > 4 || length > size || (length == 4 && state == nullptr)) return kInvalid;
  std::uint32_t value = byte(0) & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80U) return kInvalid;
    value = (value << 6U) | (byte(i) & 0x3FU);
  }
  if (length < 4) return give(value, length);
  *state = static_cast<std::mbstate_t>(0xDC00U | (value & 0x3C0U));
  return give(0xD800U + ((value - 0x10000U) >> 10U), 3);
}
