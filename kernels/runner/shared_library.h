#pragma once

#include <string>

#include <dlfcn.h>

#include "kernels/runner/checked.h"

namespace overlapse::runner {

/// A library that this machine may not have. Once loaded, it stays until the process ends.
class SharedLibrary {
public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
    if (!handle_) error_ = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
  }

  /// Empty if it loaded.
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Null if the library or the function is missing.
  template <typename Signature>
  Signature* find(const char* name) const {
    return handle_ ? reinterpret_cast<Signature*>(dlsym(handle_.get(), name)) : nullptr;
  }

private:
  Owned<void*, dlclose> handle_;
  std::string error_;
};

}  // namespace overlapse::runner
