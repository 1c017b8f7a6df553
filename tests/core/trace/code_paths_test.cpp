#include "core/trace/stacks/code_paths.h"

#include <gmock/gmock.h>

namespace overlapse::test {
namespace {

using Placed = std::pair<Owner, std::string>;

Placed placedAtHome(const Frame& frame) {
  const Frame result = placed(frame, {"/home/someone/project", "someone"});
  return {result.owner, result.file};
}

Placed placedPython(const std::string& file) {
  return placedAtHome({.kind = FrameKind::Python, .function = "f", .file = file});
}

TEST(CodePaths, PythonFilesAreRelativeToTheFolderOrTheirPackage) {
  EXPECT_EQ(placedPython("/home/someone/project/src/net.py"), Placed(Owner::User, "src/net.py"));
  EXPECT_EQ(placedPython("/home/someone/project/.venv/lib/python3.12/site-packages/torch/optim/sgd.py"),
            Placed(Owner::Platform, "torch/optim/sgd.py"));
  EXPECT_EQ(placedPython("/usr/lib/python3/dist-packages/vllm/engine.py"),
            Placed(Owner::Package, "vllm/engine.py"));
  EXPECT_EQ(placedPython("/usr/lib/python3.12/threading.py"), Placed(Owner::Platform, "threading.py"));
  EXPECT_EQ(placedPython("C:\\Python312\\Lib\\queue.py"), Placed(Owner::Platform, "queue.py"));
  EXPECT_EQ(placedPython("/tmp/torchinductor_someone/ab/cab.py"), Placed(Owner::Platform, "cab.py"));
  EXPECT_EQ(placedPython("/tmp/ipykernel_1019/364.py"), Placed(Owner::User, "<cell 364>"));
}

TEST(CodePaths, GeneratedCodeIsNotTheUsers) {
  const std::string hashed = "/home/someone/project/cache/cc/" + std::string(52, 'c');
  for (const std::string& file :
       {hashed + ".py", std::string("<string>"), std::string("/tmp/__autograph_generated_file1.py"),
        std::string("/home/someone/.triton/cache/7/add.py"),
        std::string("/home/someone/.cache/huggingface/modules/transformers_modules/a/b/modeling.py")}) {
    EXPECT_NE(placedPython(file).first, Owner::User) << file;
  }
  EXPECT_EQ(
      placedAtHome({.function = "run", .file = hashed + ".cpp", .line = 3, .binary = hashed + ".wrapper.so"})
          .first,
      Owner::Platform);
}

TEST(CodePaths, NoPathNamesAUser) {
  for (const char* file :
       {"/home/someone/net.py", "/home/other/net.py", "/scratch/someone/net.py", R"(C:\Users\other\net.py)",
        "/data/someone-runs/net.py", "/data/other/net.py", "/lustre/fs1/users/other/net.py",
        "../../other/net.py", "/home/someone/project/../net.py"}) {
    EXPECT_EQ(placedPython(file), Placed(Owner::User, "net.py")) << file;
  }
  EXPECT_EQ(placedPython("/data/other/repo/models/net.py").second, "repo/models/net.py");
  EXPECT_EQ(placedPython("<eval_with_key>.0 from /home/someone/net.py:7 in f").second,
            "<eval_with_key>.0 from net.py:7 in f");
}

TEST(CodePaths, WhatNvccAndHeadersPutIntoAProgramIsNotTheUsers) {
  const auto ownerOf = [](const std::string& function, const std::string& file) {
    return placedAtHome({.function = function, .file = file, .binary = "/home/someone/project/app"}).first;
  };
  EXPECT_EQ(ownerOf("solve", "/home/someone/project/app.cu"), Owner::User);
  EXPECT_EQ(ownerOf("solve", ""), Owner::User);
  EXPECT_EQ(ownerOf("cudaCheck", "/home/someone/project/app.cu"), Owner::User);
  EXPECT_EQ(ownerOf("cudaMalloc", ""), Owner::Platform);
  EXPECT_EQ(ownerOf("__device_stub__Z4stepPf", "/tmp/tmpxft_0001-6_app.cudafe1.stub.c"), Owner::Platform);
  EXPECT_EQ(ownerOf("thrust::sort", "/usr/local/cuda/include/thrust/sort.h"), Owner::Platform);
}

}  // namespace
}  // namespace overlapse::test
