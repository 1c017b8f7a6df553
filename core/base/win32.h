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
  std::wstring result(text.size(), L'\0');
  const int length = MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                         result.data(), static_cast<int>(result.size()));
  result.resize(static_cast<std::size_t>(length));
  return result;
}

inline std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  const int length = WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                         result.data(), static_cast<int>(result.size()), nullptr, nullptr);
  result.resize(static_cast<std::size_t>(length));
  return result;
}

/// The system's words for GetLastError(), without a full stop.
std::string lastError();

/// Of the program if `module` is null.
std::filesystem::path pathOf(HMODULE module);

}  // namespace overlapse::win32
