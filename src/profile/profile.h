// What a training run saw, in a form that outlives its process. docs/profiles.md describes the file.
#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/error.h"

namespace coldbrew {

class Thread;
struct Class;
struct Method;

enum class LoaderKind : uint8_t { kBoot, kPlatform, kApplication, kCustom };

struct ProfiledClass {
  std::string name;  // Internal, and without the suffix of a hidden class.
  uint64_t content_hash = 0;
  LoaderKind loader = LoaderKind::kBoot;
  bool is_hidden = false;
  bool is_initialized = false;
  friend bool operator==(const ProfiledClass&, const ProfiledClass&) = default;
};

// Positions are those of MethodProfile's cells, and each list ascends.
struct ProfiledMethod {
  struct Count {
    uint32_t cell;
    uint64_t count;
    friend bool operator==(const Count&, const Count&) = default;
  };
  struct Type {
    uint32_t bci;
    uint32_t klass;  // Index in Profile::classes().
    uint64_t count;
    friend bool operator==(const Type&, const Type&) = default;
  };

  uint32_t holder = 0;  // Index in Profile::classes().
  std::string name;
  std::string descriptor;
  uint64_t code_hash = 0;  // See HashOfCode.
  uint64_t invocations = 0;
  std::vector<Count> counts = {};
  std::vector<Type> types = {};
  std::vector<uint32_t> caught = {};
  friend bool operator==(const ProfiledMethod&, const ProfiledMethod&) = default;
};

class Profile {
 public:
  static Result<Profile> Read(const std::string& path);
  static Result<Profile> Parse(std::string_view text);
  std::string Serialize() const;

  // Both merge with an entry of the same identity. AddClass gives the class's index.
  uint32_t AddClass(const ProfiledClass& klass);
  void AddMethod(const ProfiledMethod& method);
  void Merge(const Profile& other);

  // In the order of loading, arrays included; in the order of their first calls.
  const std::vector<ProfiledClass>& classes() const { return classes_; }
  const std::vector<ProfiledMethod>& methods() const { return methods_; }

  // A hidden class must match by content; any other also by name alone, so that a rebuilt jar keeps its profile.
  const ProfiledClass* Find(const Class* klass) const;
  // Null unless the method ran.
  const ProfiledMethod* Find(const Method* method) const;
  // By bytecode index, whether training may have run the instruction there. None if the method never ran, and all if
  // its code has changed since.
  std::vector<bool> ReachedInstructions(const Method* method) const;

  // Replaces the MethodProfile of every method of `classes`, by null if it did not run or its code has changed.
  // Receiver types are looked up among `classes` and their array classes.
  void Attach(Thread& thread, std::span<Class* const> classes) const;

 private:
  std::vector<ProfiledClass> classes_;
  std::vector<ProfiledMethod> methods_;
  std::unordered_map<std::string, std::vector<uint32_t>> classes_by_name_;
  std::unordered_map<std::string, uint32_t> methods_by_key_;
};

// The name under which a profile lists a class.
std::string_view ProfiledName(const Class* klass);
// Covers the opcodes and branch targets but no constant pool index, which shifts whenever the class is edited.
uint64_t HashOfCode(const Method* method);

}  // namespace coldbrew
