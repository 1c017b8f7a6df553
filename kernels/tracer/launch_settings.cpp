#include "kernels/tracer/launch_settings.h"

#include <charconv>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/interval.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/storage/ovl/spool_protocol.h"

namespace overlapse::tracer {

Window windowToRecord() {
  const std::string window = variable(kWindowVariable);
  const auto instants = split(window, ',');
  if (instants.size() != 2) return {};
  const auto instant = [](std::string_view text) {
    return Window::Clock::time_point(Nanos(std::stoll(std::string(text))));
  };
  return {instant(instants[0]), instant(instants[1])};
}

std::optional<std::uint32_t> rankOfThisProcess() {
  // The innermost launcher first: Slurm can start torchrun or mpirun.
  for (const char* name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const std::string text = variable(name);
    std::uint32_t rank = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), rank);
    if (error == std::errc() && end == text.data() + text.size()) return rank;
  }
  return std::nullopt;
}

fs::path fileOfThisProcess(std::string_view ending) {
  return fs::path(variable(kSpoolVariable)) /
         fmt::format("{}-{}{}", processId(), Window::Clock::now().time_since_epoch().count(), ending);
}

void reportError(const std::exception& error) noexcept {
  try {
    fmt::print(stderr, "{}{}\n", kTracerPrefix, messageOf(error));
    if (!variable(kSpoolVariable).empty()) std::ofstream(fileOfThisProcess(kErrorEnding)) << messageOf(error);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody left to tell.
  }
}

}  // namespace overlapse::tracer
