// Boot classes and members that C++ names. Declare them constinit wherever they are used; each is looked up
// on first use, and one that the JDK lacks is an internal error.
#pragma once
#include <atomic>

#include "runtime/invoke.h"

namespace coldbrew {

class KnownClass {
 public:
  constexpr explicit KnownClass(const char* name) : name_(name) {}
  // Loaded, but perhaps not initialised.
  Class* Get(Thread& thread) const;
  // Null if initialising it throws.
  Class* Initialized(Thread& thread) const;
  bool IsInstance(Thread& thread, const Object* object) const {
    return object != nullptr && object->klass()->IsSubtypeOf(Get(thread));
  }

 private:
  const char* name_;
  mutable std::atomic<uint32_t> id_ = 0;
};

class KnownMethod {
 public:
  // An empty descriptor serves when the name is not overloaded.
  constexpr KnownMethod(const char* holder, const char* name, const char* descriptor = "")
      : holder_(holder), name_(name), descriptor_(descriptor) {}
  Method* Get(Thread& thread) const;

  // Calls a static method after initialising its class, or an instance method as invokevirtual would.
  template <typename Return = void, typename... Args>
  Return Call(Thread& thread, const Args&... args) const {
    return coldbrew::Call<Return>(thread, Target(thread, FirstReference(args...)), args...);
  }

  // Makes an instance and runs this constructor on it.
  template <typename... Args>
  Object* New(Thread& thread, const Args&... args) const {
    Object* object = NewUninitialized(thread);
    if (object != nullptr) coldbrew::Call(thread, Get(thread), object, args...);
    return thread.has_exception() ? nullptr : object;
  }

 private:
  static uint32_t FirstReference() { return 0; }
  template <typename First, typename... Rest>
  static uint32_t FirstReference(const First& first, const Rest&... /*rest*/) {
    return static_cast<uint32_t>(ToRaw(first));
  }
  Method* Target(Thread& thread, uint32_t receiver) const;
  Object* NewUninitialized(Thread& thread) const;

  const char* holder_;
  const char* name_;
  const char* descriptor_;
  mutable std::atomic<uint32_t> id_ = 0;
};

// Boot classes are laid out alike in every isolate, so the offset is kept for the whole process.
class KnownFieldBase {
 public:
  constexpr KnownFieldBase(const char* holder, const char* name) : holder_(holder), name_(name) {}
  Field* Get(Thread& thread) const;
  uint32_t Offset(Thread& thread) const {
    uint32_t offset = offset_.load(std::memory_order_relaxed);
    return offset != 0 ? offset : FindOffset(thread);
  }

 protected:
  KnownClass holder_;

 private:
  uint32_t FindOffset(Thread& thread) const;

  const char* name_;
  mutable std::atomic<uint32_t> offset_ = 0;
};

// T is a primitive or a pointer. The fields that the VM injects (see field_layout.cc) are found too.
template <typename T>
class KnownField : public KnownFieldBase {
 public:
  using KnownFieldBase::KnownFieldBase;
  Stored<T>& Of(Thread& thread, const Object* object) const { return object->at<Stored<T>>(Offset(thread)); }
  // Does not initialise the class.
  Stored<T>& Static(Thread& thread) const { return Of(thread, holder_.Get(thread)->mirror); }
};

}  // namespace coldbrew
