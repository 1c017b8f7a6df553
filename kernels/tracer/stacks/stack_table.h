#pragma once

#include <mutex>
#include <unordered_map>

#include "kernels/tracer/stacks/inspection.h"
#include "kernels/tracer/stacks/python_reader.h"

namespace overlapse::tracer {

/// The stacks that one process has been seen in. Paths are whole and native frames have no names: both are
/// for the launcher to mend, once the program has ended. Any thread may call it.
class StackTable {
public:
  /// Beyond this many, at about 100 bytes each, new stacks are not recorded.
  static constexpr std::uint32_t kMostStacks = 1U << 20U;

  /// `frames` are the innermost first. Nothing if one of them cannot be read.
  std::optional<StackId> pushPython(const PythonReader& python, CheckedMemory& memory, StackId caller,
                                    std::span<const PythonFrame> frames);
  /// Likewise. It leaves out the frames of the tracer, CUPTI and the driver.
  StackId pushNative(StackId caller, std::span<const Address> returnAddresses, std::uint64_t unloads);
  /// Likewise. Samples find ever new stacks and must leave room for those of calls, so once they have had
  /// their share they get only as many frames as are known together.
  StackId pushSampled(StackId caller, std::span<const Address> returnAddresses);
  [[nodiscard]] StackId callerOf(StackId stack, std::size_t levels);

  /// Adds the stacks that `records` does not have yet, with the same ids, and for each file that they are the
  /// first to name its stampOfFile() as a source.
  void copyNewInto(Records& records);

private:
  FrameId add(const Frame& frame);

  std::optional<FrameId> frameAt(Address address);
  StackId pushAddresses(StackId caller, std::span<const Address> returnAddresses, std::uint64_t unloads,
                        bool mayAdd);

  std::mutex mutex_;
  Stacks stacks_;
  /// By PythonReader::identify().
  std::unordered_map<std::uint64_t, FrameId> pythonFrames_;
  std::unordered_map<Address, std::optional<FrameId>> nativeFrames_;
  std::vector<Binary> binaries_;
  std::uint64_t unloads_ = 0;
  std::uint32_t sampledStacks_ = 0;
  std::map<std::string, std::uint32_t> stamps_;
  std::vector<std::string> newFiles_;
};

}  // namespace overlapse::tracer
