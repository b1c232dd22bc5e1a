#include "base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/file.h"

namespace coldbrew {
namespace {

constexpr int kSignalStatusBase = 128;

std::vector<std::string> MergedEnvironment(const std::vector<std::string>& overrides) {
  std::vector<std::string> merged = overrides;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    std::string_view inherited = *variable;
    std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    auto has_name = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::none_of(overrides.begin(), overrides.end(), has_name)) merged.emplace_back(inherited);
  }
  return merged;
}

std::vector<char*> NullTerminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Result<int> RunProcess(const Command& command) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  auto redirect = [&](int descriptor, const std::string& path) {
    posix_spawn_file_actions_addopen(&actions, descriptor, path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  };
  if (!command.output_path.empty()) redirect(STDOUT_FILENO, command.output_path);
  if (!command.error_path.empty() && command.error_path == command.output_path) {
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  } else if (!command.error_path.empty()) {
    redirect(STDERR_FILENO, command.error_path);
  }

  const std::string& program = command.arguments.front();
  std::vector<std::string> environment = MergedEnvironment(command.environment);
  pid_t child = 0;
  int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, NullTerminated(command.arguments).data(),
                           NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return FailWithErrno("run", program);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return FailWithErrno("wait for", program);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status);
}

Result<> StartDetached(const std::vector<std::string>& arguments) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addclosefrom_np(&actions, 0);
  posix_spawn_file_actions_addchdir_np(&actions, "/");
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  errno =
      posix_spawn(&child, arguments.front().c_str(), &actions, &attributes, NullTerminated(arguments).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (errno != 0) return FailWithErrno("run", arguments.front());
  return {};
}

}  // namespace coldbrew
