#include "kernels/tracer/stacks/python_reader.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/system.h"
#include "kernels/tracer/stacks/inspection.h"
#include "kernels/tracer/stacks/python_lines.h"

namespace overlapse::tracer {
namespace {

// These are the same in all releases.
constexpr std::size_t kTypeOfObject = 8;
constexpr std::size_t kLengthOfObject = 16;
constexpr std::size_t kHashOfText = 24;
constexpr std::size_t kStateOfText = 32;
constexpr std::size_t kDataOfBytes = 32;
/// In a thread's status: it has the GIL.
constexpr std::uint32_t kActive = 1U << 4U;
/// This owner of a frame, and any higher, is the interpreter itself.
constexpr std::uint8_t kOwnedByInterpreter = 3;

template <typename Function>
Function* pythonFunction(const char* name) {
  return reinterpret_cast<Function*>(pythonSymbol(name));
}

template <typename Unit>
std::optional<std::basic_string<Unit>> unitsAt(Address start, std::size_t count) {
  constexpr std::size_t kLongest = std::size_t{1} << 22U;
  if (count > kLongest) return std::nullopt;
  std::basic_string<Unit> units(count, Unit{});
  if (!copyIfReadable(start, {reinterpret_cast<char*>(units.data()), count * sizeof(Unit)})) {
    return std::nullopt;
  }
  return units;
}

template <typename Unit>
std::optional<std::string> asUtf8(const std::optional<std::basic_string<Unit>>& units) {
  if (!units) return std::nullopt;
  std::u32string letters;
  for (const Unit unit : *units) {
    const char32_t letter = static_cast<std::make_unsigned_t<Unit>>(unit);
    // Python keeps the bytes of a path that is no UTF-8 as surrogates.
    letters += (letter >= 0xD800 && letter <= 0xDFFF) || letter > 0x10FFFF ? U'\uFFFD' : letter;
  }
  const std::u8string bytes = std::filesystem::path(letters).u8string();
  return std::string(bytes.begin(), bytes.end());
}

}  // namespace

std::optional<PythonReader> PythonReader::find() {
  auto* const getVersion = pythonFunction<const char*()>("Py_GetVersion");
  if (getVersion == nullptr) return std::nullopt;
  const std::string version = getVersion();
  void* const runtime = pythonSymbol("_PyRuntime");
  const auto layout = layoutOfPython(version, reinterpret_cast<Address>(runtime));

  PythonReader reader;
  reader.codeType_ = reinterpret_cast<Address>(pythonSymbol("PyCode_Type"));
  reader.textType_ = reinterpret_cast<Address>(pythonSymbol("PyUnicode_Type"));
  reader.thisThreadState_ = pythonFunction<Address()>("PyGILState_GetThisThreadState");
  reader.currentThreadState_ = pythonFunction<Address()>("_PyThreadState_UncheckedGet");
  reader.mainInterpreter_ = pythonFunction<Address()>("PyInterpreterState_Main");
  reader.isFinalizing_ =
      pythonFunction<int()>(layout && layout->minor >= 13 ? "Py_IsFinalizing" : "_Py_IsFinalizing");
  // Until 3.12, a build that traces references has larger objects.
  if (!layout || (layout->minor <= 12 && pythonSymbol("_Py_ForgetReference") != nullptr) ||
      reader.thisThreadState_ == nullptr || reader.mainInterpreter_ == nullptr ||
      reader.isFinalizing_ == nullptr || (!layout->thread.status && reader.currentThreadState_ == nullptr)) {
    throw RunError(
        fmt::format("There are no Python stacks: Overlapse reads the usual builds of CPython 3.9 to 3.15, "
                    "and this is {}.",
                    printable(trimmed(std::string_view(version).substr(0, version.find_first_of("(|"))))));
  }
  if (std::array<char, 1> byte{}; !copyIfReadable(reader.codeType_, byte)) {
    throw RunError(
        "There are no Python stacks: this system does not let a process read itself with process_vm_readv.");
  }
  reader.layout_ = *layout;
  reader.runtime_ = extentOfSymbol(runtime);
  for (const Binary& binary : loadedBinaries()) {
    if (binary.range.contains(reinterpret_cast<Address>(getVersion))) reader.binary_ = binary.range;
  }
  return reader;
}

// At its end Python frees the frames of daemon threads, which may still be calling CUDA.
Address PythonReader::ownThread() const {
  return isFinalizing_() != 0 ? 0 : thisThreadState_();
}

std::vector<PythonThread> PythonReader::threads(CheckedMemory& memory) const {
  constexpr std::size_t kMostThreads = 4096;
  const auto& thread = layout_.thread;
  const Address holder = thread.status ? 0 : currentThreadState_();
  std::vector<PythonThread> found;
  for (auto state = memory.read<Address>(mainInterpreter_() + layout_.interpreter.threadsHead);
       state != 0 && found.size() < kMostThreads; state = memory.read<Address>(state + thread.next)) {
    found.push_back({state, memory.read<unsigned long>(state + thread.threadId),
                     thread.status ? (memory.read<std::uint32_t>(state + *thread.status) & kActive) != 0
                                   : state == holder});
  }
  return found;
}

bool PythonReader::isCollecting(CheckedMemory& memory) const {
  return memory.read<std::int32_t>(mainInterpreter_() + layout_.interpreter.collecting) == 1;
}

template <typename Memory>
void PythonReader::readFrames(Memory& memory, Address thread, std::vector<PythonFrame>& frames) const {
  const auto addressAt = [&](Address place) { return memory.template read<Address>(place); };
  frames.clear();
  Address frame = addressAt(thread + layout_.thread.currentFrame);
  if (frame != 0 && layout_.thread.inCframe) frame = addressAt(frame + *layout_.thread.inCframe);
  for (std::size_t i = 0; frame != 0 && i < kMostFrames;
       ++i, frame = addressAt(frame + layout_.frame.previous)) {
    if (layout_.frame.owner &&
        memory.template read<std::uint8_t>(frame + *layout_.frame.owner) >= kOwnedByInterpreter) {
      continue;
    }
    // From 3.14 the lowest bits are flags.
    const Address code = addressAt(frame + layout_.frame.code) & ~Address{3};
    const Address instruction = frame + layout_.frame.instruction;
    if (layout_.minor >= 11) {
      frames.push_back(
          {code, static_cast<std::int64_t>(addressAt(instruction) - code - layout_.code.instructions)});
    } else {
      frames.push_back({code, std::int64_t{memory.template read<std::int32_t>(instruction)} *
                                  (layout_.minor == 10 ? 2 : 1)});
    }
  }
}

template <typename Memory>
std::uint64_t PythonReader::identify(Memory& memory, PythonFrame frame) const {
  const auto addressAt = [&](Address place) { return memory.template read<Address>(place); };
  if (frame.code == 0 || addressAt(frame.code + kTypeOfObject) != codeType_) return 0;
  // New code is apt to get all the addresses of the old, so a little of what they hold counts too.
  const Address name = addressAt(frame.code + layout_.code.name);
  const Address file = addressAt(frame.code + layout_.code.filename);
  const Address lines = addressAt(frame.code + layout_.code.linetable);
  const Address linesLength = addressAt(lines + kLengthOfObject);
  const Address endOfLines = (lines + kDataOfBytes + linesLength) & ~Address{7};
  const Address endOfFile = (file + kStateOfText + addressAt(file + kLengthOfObject)) & ~Address{7};
  std::uint64_t hash = mixed(frame.code, static_cast<std::uint64_t>(frame.instruction) << 48U);
  hash = mixed(hash, file + memory.template read<std::uint32_t>(frame.code + layout_.code.firstlineno));
  hash = mixed(hash, addressAt(endOfFile) + (addressAt(endOfFile + sizeof(Address)) << 8U));
  hash = mixed(hash, addressAt(lines + kDataOfBytes) + linesLength);
  hash = mixed(hash, addressAt(endOfLines) + (addressAt(endOfLines - sizeof(Address)) << 8U));
  return mixed(hash, name + addressAt(name + kHashOfText)) | 1U;
}

template void PythonReader::readFrames(DirectMemory&, Address, std::vector<PythonFrame>&) const;
template void PythonReader::readFrames(CheckedMemory&, Address, std::vector<PythonFrame>&) const;
template std::uint64_t PythonReader::identify(DirectMemory&, PythonFrame) const;
template std::uint64_t PythonReader::identify(CheckedMemory&, PythonFrame) const;

bool PythonReader::canYield(CheckedMemory& memory, PythonFrame frame) const {
  // CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR, in co_flags, which no table of offsets has.
  constexpr std::uint32_t kYields = 0x20U | 0x80U | 0x200U;
  return (memory.read<std::uint32_t>(frame.code + (layout_.minor <= 10 ? 36 : 48)) & kYields) != 0;
}

std::optional<std::string> PythonReader::textAt(CheckedMemory& memory, Address object) const {
  const auto state = memory.read<std::uint32_t>(object + kStateOfText);
  const unsigned unitBytes = (state >> 2U) & 7U;
  const bool isCompact = (state & 32U) != 0;
  const bool isAscii = (state & 64U) != 0;
  if (memory.read<Address>(object + kTypeOfObject) != textType_ || !isCompact) return std::nullopt;
  // The letters follow the object, which had a member or two more until 3.11.
  const std::size_t older = layout_.minor <= 11 ? 8 : 0;
  const Address start = object + (isAscii ? 40 + older : 56 + (2 * older));
  const auto count = memory.read<std::size_t>(object + kLengthOfObject);
  if (unitBytes == 1) return isAscii ? unitsAt<char>(start, count) : asUtf8(unitsAt<char>(start, count));
  return unitBytes == 2 ? asUtf8(unitsAt<char16_t>(start, count)) : asUtf8(unitsAt<char32_t>(start, count));
}

std::optional<Frame> PythonReader::describe(PythonFrame frame) const {
  CheckedMemory memory;
  const auto member = [&](std::size_t offset) { return memory.read<Address>(frame.code + offset); };
  const Address lines = member(layout_.code.linetable);
  const auto table = unitsAt<char>(lines + kDataOfBytes, memory.read<std::size_t>(lines + kLengthOfObject));
  auto function = textAt(memory, member(layout_.code.name));
  auto file = textAt(memory, member(layout_.code.filename));
  if (!table || !function || !file) return std::nullopt;
  // "train.<locals>.step" is known as step.
  constexpr std::string_view kLocals = "<locals>.";
  if (const auto at = function->rfind(kLocals); at != std::string::npos) {
    function->erase(0, at + kLocals.size());
  }
  return Frame{.kind = FrameKind::Python,
               .function = std::move(*function),
               .file = std::move(*file),
               .line = lineOfInstruction(layout_.minor, *table,
                                         memory.read<std::int32_t>(frame.code + layout_.code.firstlineno),
                                         frame.instruction)};
}

}  // namespace overlapse::tracer
