#include "core/schedule/occupancy.h"

#include <algorithm>
#include <charconv>

namespace overlapse {
namespace {

constexpr std::uint64_t kWarp = 32;
constexpr std::uint64_t kRegisterUnit = 256;
/// Beyond any real figure, and small enough that products of two fit.
constexpr std::uint64_t kLargest = std::uint64_t{1} << 24U;

std::uint64_t roundedUp(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

std::uint64_t volumeOf(const Dim3& dim) {
  return std::min(kLargest * kLargest, std::uint64_t{dim[0]} * dim[1]) *
         std::min<std::uint64_t>(dim[2], 1U << 15U);
}

/// "8.6" is 86.
int levelOf(std::string_view capability) {
  int major = 0;
  std::from_chars(std::to_address(capability.begin()), std::to_address(capability.end()), major);
  return major <= 0 || major > 99 ? 0 : (major * 10) + (capability.back() - '0');
}

std::uint64_t usualBlocksPerSm(int level) {
  // As cuda_occupancy.h has them.
  if (level == 89 || level == 101 || level == 110 || level >= 120) return 24;
  return (level > 0 && level < 50) || level == 75 || (level > 80 && level < 89) ? 16 : 32;
}

}  // namespace

SmLimits::SmLimits(const Gpu* gpu, std::optional<std::uint32_t> greenSms) {
  if (gpu == nullptr || gpu->smCount.value_or(0) == 0) return;
  level = levelOf(gpu->computeCapability);
  const auto figure = [](const Gpu::Figure& given, std::uint64_t otherwise) {
    return std::clamp<std::uint64_t>(given.value_or(otherwise), 1, kLargest);
  };
  known = gpu->threadsPerSm.has_value();
  sms = figure(greenSms ? Gpu::Figure(*greenSms) : gpu->smCount, sms);
  room = {figure(gpu->threadsPerSm, room[0]), figure(gpu->registersPerSm, room[1]),
          figure(gpu->sharedPerSm, room[2]), figure(gpu->blocksPerSm, usualBlocksPerSm(level))};
  reservedShared = std::min(kLargest, gpu->reservedSharedPerBlock.value_or(level >= 80 ? 1024 : 0));
  sharedUnit = level >= 80 ? 128 : 256;
  registerFiles = level == 60 ? 2 : 4;
}

double shareOfThreads(const Occupancy& occupancy, const SmLimits& limits) {
  return static_cast<double>(std::min(occupancy.blocks, occupancy.capacity)) *
         static_cast<double>(occupancy.need[0]) / static_cast<double>(limits.sms * limits.room[0]);
}

std::optional<Occupancy> occupancyOf(const Shape& shape, const SmLimits& limits) {
  if (shape.kind != OperationKind::Kernel || !shape.grid || !shape.block || volumeOf(*shape.block) == 0 ||
      volumeOf(*shape.grid) == 0) {
    return std::nullopt;
  }
  const std::uint64_t warps = roundedUp(std::min(kLargest, volumeOf(*shape.block)), kWarp) / kWarp;
  const std::uint64_t registersOfWarp = roundedUp(shape.registers.value_or(0) * kWarp, kRegisterUnit);
  const std::uint64_t shared =
      roundedUp(limits.reservedShared + shape.staticShared.value_or(0) + shape.dynamicShared.value_or(0),
                limits.sharedUnit);
  // A warp's registers come from one of the SM's register files.
  const std::uint64_t warpsByRegisters =
      registersOfWarp == 0 ? kLargest
                           : limits.room[1] / limits.registerFiles / registersOfWarp * limits.registerFiles;
  const Resources allowed{limits.room[0] / kWarp / warps, warpsByRegisters / warps,
                          shared == 0 ? kLargest : limits.room[2] / shared, limits.room[3]};
  const auto* const least = std::ranges::min_element(allowed);
  // It did run, whatever the file says of it.
  Occupancy occupancy{volumeOf(*shape.grid),
                      {warps * kWarp, warps * registersOfWarp, shared, 1},
                      *least,
                      static_cast<Resource>(least - allowed.begin()),
                      std::max<std::uint64_t>(*least, 1) * limits.sms};
  for (std::size_t i = 0; i < allowed.size(); ++i) occupancy.limiting[i] = allowed.at(i) == *least;
  return occupancy;
}

}  // namespace overlapse
