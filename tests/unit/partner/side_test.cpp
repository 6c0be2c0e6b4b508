#include "partner/side.hpp"

#include "os/files.hpp"
#include "support.hpp"

namespace perfband {

TEST(Side, OnlyTheSystemsOwnFoldersAndTheDriverBelongToTheMachine) {
  const ProjectFolders project{"/usr/share/app", "/dev/shm/build"};
  for (const char* path :
       {"/usr/lib/x86_64-linux-gnu/libz.so.1", "/etc/hosts", "/dev/nvidia0",
        "/usr/local/nvidia/lib64/libcuda.so.1", "/nix/libnvidia-ml.so.1",
        "/home/a/.nv/ComputeCache/index", "/home/a/.cache/mesa_shader_cache/x"}) {
    EXPECT_TRUE(is_machines_file(path, project)) << path;
  }
  for (const char* path : {"/usr/src/engine/libengine.so", "/opt/engine/libengine.so",
                           "/usr/local/lib/libengine.so", "/usr/local/cuda/lib64/libcublas.so.13",
                           "/usr/share/app/model.bin", "/dev/shm/build/bench", "/dev/shm/other"}) {
    EXPECT_FALSE(is_machines_file(path, project)) << path;
  }
}

TEST(Side, ACallIsTheSameInAnyFolderUntilItsEnvironmentChanges) {
  const ScratchFolder scratch;
  const auto call_in = [&](const std::string& name) {
    const std::string root = scratch.path() / name;
    for (const char* folder : {"/source", "/build"}) {
      std::filesystem::create_directories(root + folder);
    }
    TestSpec call;
    call.folders = {root + "/source", root + "/build"};
    call.command = {root + "/build/bench"};
    call.arguments = {"--model=" + root + "/source/model"};
    call.working_directory = root + "/build";
    return call;
  };
  const std::string digest = call_digest(call_in("one"));
  EXPECT_EQ(call_digest(call_in("two")), digest);
  for (auto words :
       {&TestSpec::environment, &TestSpec::modifications, &TestSpec::preset_settings}) {
    TestSpec call = call_in("one");
    (call.*words).emplace_back("THREADS=set:1");
    EXPECT_NE(call_digest(call), digest);
  }
}

}  // namespace perfband
