#include "core/base/version.h"

namespace overlapse {

std::string_view version() {
  return OVERLAPSE_VERSION;
}

}  // namespace overlapse
