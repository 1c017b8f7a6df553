#include "core/trace/stacks/code_paths.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "core/base/text.h"
#include "core/trace/stacks/function_names.h"

namespace overlapse {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool startsWithAny(std::string_view text, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// What follows the last of the first mark that the path has.
std::optional<std::string_view> behind(std::string_view path, const auto& marks) {
  for (const std::string_view mark : marks) {
    if (const auto at = path.rfind(mark); at != kNowhere) return path.substr(at + mark.size());
  }
  return std::nullopt;
}

std::string_view lastOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string withForwardSlashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path.find("./") == kNowhere ? path : std::filesystem::path(path).lexically_normal().generic_string();
}

bool isAbsolutePath(std::string_view path) {
  return path.starts_with('/') || path.substr(std::min<std::size_t>(path.size(), 1)).starts_with(":/");
}

bool holdsUsersFolders(std::string_view folder) {
  return std::ranges::count(spellings("home", "homes", "users", "user", "scratch"), lowerCase(folder)) > 0;
}

/// With "/" in Python's path, PyTorch's profiler leaves out the first slash.
bool leavesItsRoot(std::string_view path) {
  const std::string_view first = path.substr(0, path.find('/'));
  return isAbsolutePath(path) || first == ".." || first == "home" || first == "scratch";
}

/// Nothing says which folder of an imported path is named for a user. So it keeps only those below one that
/// holds code, which are the program's own packages. /tmp and the like hold anyone's files, and do not count.
std::string_view belowCodeFolder(std::string_view path, const Workplace& workplace) {
  for (auto end = path.find('/'); end != kNowhere; end = path.find('/', end + 1)) {
    const std::string_view folder = path.substr(0, end);
    if (!folder.ends_with("..") && folder.find('/', 1) != kNowhere &&
        workplace.codeFolders.contains(folder)) {
      return path.substr(end + 1);
    }
  }
  return lastOf(path);
}

/// Outside the working folder it keeps the file and two folders, less any that can be named for a user.
std::string withoutUser(std::string path, const Workplace& workplace) {
  if (workplace.folder.empty()) {
    return leavesItsRoot(path) ? std::string(belowCodeFolder(path, workplace)) : path;
  }
  if (path.starts_with("../")) path = withForwardSlashes(workplace.folder + '/' + path);
  if (!isAbsolutePath(path)) return path;
  if (workplace.folder.size() > 1 && path.starts_with(workplace.folder + '/') &&
      (workplace.user.empty() ||
       path.find('/' + workplace.user + '/', workplace.folder.size()) == kNowhere)) {
    return path.substr(workplace.folder.size() + 1);
  }
  constexpr std::size_t kMostFolders = 2;
  // As in /data/NAME, the second folder from the root often is someone's.
  constexpr std::size_t kFirstKept = 3;
  const std::vector<std::string_view> names = split(path, '/');
  std::string kept(lastOf(path));
  for (std::size_t i = names.size() - 1; i > kFirstKept && names.size() - i <= kMostFolders; --i) {
    const std::string_view folder = names[i - 1];
    const bool isOwn = !workplace.user.empty() && containsIgnoringCase(folder, workplace.user);
    if (isOwn || holdsUsersFolders(names[i - 2])) break;
    kept.insert(0, std::string(folder) + '/');
  }
  return kept;
}

constexpr auto kPackageFolders = spellings("/site-packages/", "/dist-packages/");

Owner ownerOfPackage(std::string_view relative) {
  static constexpr auto kFrameworks =
      spellings("torch/", "triton/", "jax/", "jaxlib/", "jax_plugins/", "cupy/", "cupyx/", "cupy_backends/",
                "tensorflow/", "numpy/", "numba/", "numba_cuda/", "nvidia/", "cuda/");
  return startsWithAny(relative, kFrameworks) ? Owner::Platform : Owner::Package;
}

/// "threading.py" for /usr/lib/python3.12/threading.py and C:/Python312/Lib/threading.py.
std::optional<std::string_view> inStandardLibrary(std::string_view path) {
  if (const auto rest = behind(path, spellings("/lib/python3.", "/lib64/python3."))) {
    return rest->substr(rest->find('/') + 1);
  }
  return path.starts_with('/') ? std::nullopt : behind(path, spellings("/Lib/"));
}

/// For a path that lacks the folder of its package, the commonest names have to do.
Owner ownerOfRelative(std::string_view path) {
  static constexpr auto kStandard = spellings(
      "threading.py", "contextlib.py", "queue.py", "runpy.py", "functools.py", "typing.py", "enum.py",
      "abc.py", "os.py", "copy.py", "inspect.py", "selectors.py", "socket.py", "weakref.py", "_weakrefset.py",
      "_collections_abc.py", "dataclasses.py", "collections/", "concurrent/", "multiprocessing/", "asyncio/",
      "logging/", "importlib/", "json/", "re/", "ctypes/");
  static constexpr auto kPackages =
      spellings("transformers/", "vllm/", "sglang/", "torchvision/", "lightning/", "pytorch_lightning/",
                "accelerate/", "deepspeed/", "diffusers/", "timm/", "tqdm/", "PIL/", "zmq/");
  if (startsWithAny(path, kStandard) || ownerOfPackage(path) == Owner::Platform) return Owner::Platform;
  return startsWithAny(path, kPackages) ? Owner::Package : Owner::User;
}

/// By a compiler that runs within the program, into its cache.
bool isGenerated(std::string_view path) {
  // Wherever its cache is, Inductor names a file by a hash, in a folder named by two letters of that.
  const std::string hash(lastOf(path).substr(0, lastOf(path).find('.')));
  const bool isHashed = hash.size() == 52 && hash.front() == 'c' &&
                        path.find('/' + hash.substr(1, 2) + '/' + hash + '.') != kNowhere;
  return isHashed || lastOf(path).starts_with("__triton_launcher") ||
         behind(path, spellings("/torchinductor_", "/torch_compile_cache/", "/.triton/", "/.cupy/",
                                "/__autograph_generated_file"));
}

std::pair<Owner, std::string> placePython(std::string_view path, const Workplace& workplace) {
  // What was typed at a prompt.
  if (startsWithAny(path, spellings("<ipython-input-", "<python-input-", "<stdin>"))) {
    return {Owner::User, std::string(path)};
  }
  // Jupyter names a file for each cell, which never exists.
  if (behind(path, spellings("/ipykernel_")) && !behind(path, kPackageFolders)) {
    return {Owner::User, "<cell " + std::string(lastOf(path).substr(0, lastOf(path).rfind('.'))) + ">"};
  }
  if (path.empty() || path.starts_with('<')) {
    // torch.fx names the file that its code came from: "<eval_with_key>.0 from /home/NAME/net.py:7 in f".
    const std::size_t folders = path.find('/');
    return {Owner::Platform,
            std::string(path.substr(0, folders)).append(folders == kNowhere ? "" : lastOf(path))};
  }
  if (const auto rest = behind(path, kPackageFolders)) return {ownerOfPackage(*rest), std::string(*rest)};
  if (const auto rest = inStandardLibrary(path)) return {Owner::Platform, std::string(*rest)};
  if (isGenerated(path)) return {Owner::Platform, std::string(lastOf(path))};
  // Transformers downloads the code of some models.
  if (const auto rest = behind(path, spellings("/transformers_modules/"))) {
    return {Owner::Package, "transformers_modules/" + std::string(lastOf(*rest))};
  }
  const bool lacksPackage = workplace.folder.empty() && !leavesItsRoot(path);
  return {lacksPackage ? ownerOfRelative(path) : Owner::User, withoutUser(std::string(path), workplace)};
}

/// Of the toolkit, the compiler and the system, or generated by nvcc.
std::optional<std::string_view> asPlatformSource(std::string_view path) {
  if (path.ends_with(".stub.c") || lastOf(path).starts_with("tmpxft_")) return lastOf(path);
  static constexpr auto kSigns =
      spellings("/usr/include/", "/usr/local/include/", "/usr/lib/", "/include/c++/", "-linux/include/",
                "/lib/gcc/", "/lib/clang/", "/sysroot/", "/include/thrust/", "/include/cub/",
                "/include/cccl/", "/include/cuda/", "/include/crt/", "/include/cuda_runtime",
                "/NVIDIA GPU Computing Toolkit/", "/Microsoft Visual Studio/", "/Windows Kits/");
  if (!behind(path, kSigns)) return std::nullopt;
  return behind(path, spellings("/include/")).value_or(lastOf(path));
}

/// These are compiled into the user's binary, from a static library or from headers.
bool isPlatformFunction(std::string_view name) {
  static constexpr auto kPrefixes = spellings(
      "__cuda", "libcudart_static", "_start", "__libc_",
      "std::", "__gnu_cxx::", "thrust::", "cub::", "cuda::", "at::", "c10::", "torch::", "pybind11::");
  const auto isCallOf = [&](std::string_view library) {
    return name.starts_with(library) && name.size() > library.size() && name[library.size()] >= 'A' &&
           name[library.size()] <= 'Z';
  };
  return name.empty() || startsWithAny(name, kPrefixes) || isLaunchStub(name) || name == kLostCaller ||
         std::ranges::any_of(spellings("cuda", "cu", "cublas", "cublasLt", "cudnn", "cufft", "nccl"),
                             isCallOf);
}

std::pair<Owner, std::string> placeNative(const Frame& frame, const Workplace& workplace) {
  if (const auto rest = asPlatformSource(frame.file)) return {Owner::Platform, std::string(*rest)};
  if (const auto rest = behind(frame.file, kPackageFolders)) return {Owner::Platform, std::string(*rest)};
  // With its file, a function is known to be the user's whatever it is called.
  const bool isOwn = !isInstalledBinary(frame.binary) && !isLaunchStub(frame.function) &&
                     (!frame.file.empty() || !isPlatformFunction(frame.function));
  return {isOwn ? Owner::User : Owner::Platform, withoutUser(frame.file, workplace)};
}

}  // namespace

bool isInstalledBinary(std::string_view path) {
  static constexpr auto kFolders = spellings("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/",
                                             "/usr/local/cuda", "/usr/local/nvidia/", "/opt/nvidia/");
  static constexpr auto kNames = spellings(
      "libcuda.", "libcudart.", "libcupti.", "libcublas", "libcudnn", "libcufft", "libcurand.", "libcusolver",
      "libcusparse", "libnccl.", "libnv", "libtorch", "libc10", "libstdc++.", "libgomp", "libc.", "libc-",
      "libpthread", "libm.", "libm-", "ld-", "linux-vdso", "libmpi.", "libmca_", "mca_", "libopen-", "libuc",
      "libToolsInjection", "[", "libpython", "python", "cudart64_", "cublas64_", "cublasLt64_", "nvcuda");
  return startsWithAny(path, kFolders) || startsWithAny(lastOf(path), kNames) ||
         behind(path, kPackageFolders) || inStandardLibrary(path) ||
         containsIgnoringCase(path, ":/Windows/") || isGenerated(path) ||
         behind(path, spellings("/NVIDIA GPU Computing Toolkit/"));
}

bool isRuntimeBinary(std::string_view name) {
  return startsWithAny(name, spellings("libc.", "libc-", "libm.", "libm-", "libpthread", "libstdc++.",
                                       "libgcc_s", "libgomp", "ld-", "linux-vdso", "libffi", "_ctypes",
                                       "_cffi_backend", "ntdll.", "ucrtbase.", "msvcrt.", "KERNEL"));
}

std::optional<std::string> codeFolderOf(const Frame& frame) {
  const std::string path = withForwardSlashes(frame.file);
  if (!leavesItsRoot(path) || placePython(path, {}).first != Owner::User) return std::nullopt;
  return path.substr(0, path.rfind('/'));
}

Frame placed(Frame frame, const Workplace& workplace) {
  frame.file = withForwardSlashes(std::move(frame.file));
  frame.binary = withForwardSlashes(std::move(frame.binary));
  if (frame.kind == FrameKind::Python) {
    std::tie(frame.owner, frame.file) = placePython(frame.file, workplace);
  } else if (frame.kind == FrameKind::Native) {
    std::tie(frame.owner, frame.file) = placeNative(frame, workplace);
  }
  frame.binary = std::string(lastOf(frame.binary));
  return frame;
}

}  // namespace overlapse
