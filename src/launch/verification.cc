#include "launch/verification.h"

#include "classfile/class_versions.h"
#include "classfile/verifier.h"
#include "jdk/old_verifier.h"
#include "runtime/class_loading.h"
#include "runtime/resolve.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

class LoadingHierarchy final : public ClassHierarchy {
 public:
  LoadingHierarchy(Thread& thread, Class* subject) : thread_(thread), subject_(subject) {}

  Answer IsAssignable(std::string_view source, std::string_view target) override {
    Class* target_class = Load(target);
    if (target_class == nullptr) return Answer::kLoadingFailed;
    if (target_class->is_interface()) return Answer::kYes;
    Class* source_class = Load(source);
    if (source_class == nullptr) return Answer::kLoadingFailed;
    return source_class->IsSubtypeOf(target_class) ? Answer::kYes : Answer::kNo;
  }

  bool IsProtectedElsewhere(std::string_view class_name, std::string_view name, std::string_view descriptor) override {
    Class* named = subject_->super;
    while (named != nullptr && named->name->view() != class_name) named = named->super;
    if (named == nullptr) return false;
    auto is_protected_elsewhere = [&](const auto* member) {
      return member != nullptr && (member->flags & kAccProtected) != 0 &&
             member->holder->package.get() != subject_->package.get();
    };
    return descriptor.starts_with('(') ? is_protected_elsewhere(LookUpMethod(named, name, descriptor))
                                       : is_protected_elsewhere(LookUpField(named, name, descriptor));
  }

 private:
  Class* Load(std::string_view name) {
    return name == subject_->name->view() ? subject_ : LoadClass(thread_, subject_->loader, name);
  }

  Thread& thread_;
  Class* subject_;
};

}  // namespace

bool VerifyLoadedClass(Thread& thread, Class* klass) {
  if (klass->major_version < kJava6Version) return VerifyByInference(thread, klass);
  // Its format was checked when it was defined.
  ClassFile file = *ParseClassFile({klass->class_file->begin(), klass->class_file->end()}, {.trusted = true});
  LoadingHierarchy hierarchy(thread, klass);
  auto verified = VerifyClass(file, hierarchy, klass->is_hidden ? klass->name->view() : "");
  if (verified || verified.error().kind == VerifyFailure::Kind::kLoadingFailed) return verified.has_value();
  // Stack maps were optional in the version that introduced them.
  if (klass->major_version == kJava6Version) return VerifyByInference(thread, klass);
  const char* error = verified.error().kind == VerifyFailure::Kind::kVerify ? kVerifyError : kClassFormatError;
  return thread.Throw(error, "{}", verified.error().message);
}

}  // namespace coldbrew
