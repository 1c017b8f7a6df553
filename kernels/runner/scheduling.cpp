#include "kernels/runner/scheduling.h"

#include "core/base/system.h"

// The registry has only what the user asked for, and nothing where the default applies. The structures are
// those of d3dkmthk.h, which MinGW lacks.
namespace overlapse::runner {

std::string hardwareSchedulingOf(std::uint64_t adapter) {
  constexpr std::uint32_t kCapabilitiesOfWddm27 = 70;
  constexpr std::uint32_t kSchedulingEnabled = 1U << 1U;
  struct Opening {
    std::uint32_t luidLow;
    std::uint32_t luidHigh;
    std::uint32_t handle;
  };
  struct Query {
    std::uint32_t handle;
    std::uint32_t kind;
    void* answer;
    std::uint32_t bytes;
  };

  const SharedLibrary gdi("gdi32.dll");
  auto* const open = gdi.find<std::int32_t(Opening*)>("D3DKMTOpenAdapterFromLuid");
  auto* const ask = gdi.find<std::int32_t(Query*)>("D3DKMTQueryAdapterInfo");
  auto* const close = gdi.find<std::int32_t(std::uint32_t*)>("D3DKMTCloseAdapter");
  Opening opening{static_cast<std::uint32_t>(adapter), static_cast<std::uint32_t>(adapter >> 32U), 0};
  if (open == nullptr || ask == nullptr || close == nullptr || open(&opening) != 0) return {};
  std::uint32_t capabilities = 0;
  Query query{opening.handle, kCapabilitiesOfWddm27, &capabilities, sizeof capabilities};
  const bool answered = ask(&query) == 0;
  close(&opening.handle);
  if (!answered) return {};
  return (capabilities & kSchedulingEnabled) != 0 ? "on" : "off";
}

}  // namespace overlapse::runner
