#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <windows.h>

// For the files that only Windows builds.
namespace overlapse::win32 {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, HandleCloser>;

inline std::wstring wide(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring result(text.size(), L'\0');
  result.resize(
      static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size)));
  return result;
}

inline std::string narrow(std::wstring_view text) {
  const auto size = static_cast<int>(text.size());
  std::string result(3 * text.size(), '\0');
  result.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), 3 * size, nullptr, nullptr)));
  return result;
}

/// The system's words for GetLastError(), without a full stop.
std::string lastError();

/// Of the program if `module` is null.
std::filesystem::path pathOf(HMODULE module);

}  // namespace overlapse::win32
