// The JNI functions for arrays and strings.
#include <cstdlib>

#include "classfile/modified_utf8.h"
#include "jni/environment.h"
#include "runtime/allocate.h"
#include "runtime/exceptions.h"
#include "runtime/java_string.h"

namespace coldbrew {
namespace {

// A copy in malloc memory, with a zero element after it.
template <typename T>
T* CopyOut(const T* elements, size_t count, jboolean* is_copy) {
  auto* copy = static_cast<T*>(std::malloc((count + 1) * sizeof(T)));
  if (copy == nullptr) return nullptr;
  std::memcpy(copy, elements, count * sizeof(T));
  copy[count] = 0;
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

template <typename T>
void ReleaseCopy(JNIEnv* /*env*/, jstring /*string*/, const T* copy) {
  std::free(const_cast<T*>(copy));
}

bool IsRegion(jsize start, jsize count, jsize length) { return start >= 0 && count >= 0 && count <= length - start; }

std::u16string StringRegion(Thread& thread, jstring reference, jsize start, jsize count) {
  auto* string = FromJni<String>(thread, reference);
  if (!IsRegion(start, count, string->length())) return thread.Throw(kStringIndexOutOfBoundsException);
  std::u16string text(count, 0);
  for (jsize i = 0; i < count; ++i) text[i] = string->CharAt(start + i);
  return text;
}

void AddStringFunctions(JNINativeInterface_& table) {
  table.NewString = [](JNIEnv* env, const jchar* text, jsize length) {
    return Enter<jstring>(env, [&](Thread& thread) {
      return NewString(thread, std::u16string_view(reinterpret_cast<const char16_t*>(text), length));
    });
  };
  table.NewStringUTF = [](JNIEnv* env, const char* text) {
    return Enter<jstring>(env, [&](Thread& thread) { return text == nullptr ? nullptr : NewString(thread, text); });
  };
  table.GetStringLength = [](JNIEnv* env, jstring string) {
    return Enter<jsize>(env, [&](Thread& thread) { return FromJni<String>(thread, string)->length(); });
  };
  table.GetStringUTFLengthAsLong = [](JNIEnv* env, jstring string) {
    return Enter<jlong>(env, [&](Thread& thread) { return ToUtf8(FromJni<String>(thread, string)).size(); });
  };
  table.GetStringUTFLength = [](JNIEnv* env, jstring string) {
    return static_cast<jsize>(std::min<jlong>(env->GetStringUTFLengthAsLong(string), INT32_MAX - 1));
  };
  table.GetStringChars = [](JNIEnv* env, jstring string, jboolean* is_copy) {
    return Enter<const jchar*>(env, [&](Thread& thread) {
      std::u16string text = ToUtf16(FromJni<String>(thread, string));
      return CopyOut(reinterpret_cast<const jchar*>(text.data()), text.size(), is_copy);
    });
  };
  table.GetStringUTFChars = [](JNIEnv* env, jstring string, jboolean* is_copy) {
    return Enter<const char*>(env, [&](Thread& thread) {
      std::string text = ToUtf8(FromJni<String>(thread, string));
      return CopyOut(text.data(), text.size(), is_copy);
    });
  };
  table.GetStringCritical = table.GetStringChars;
  table.ReleaseStringChars = &ReleaseCopy<jchar>;
  table.ReleaseStringCritical = &ReleaseCopy<jchar>;
  table.ReleaseStringUTFChars = &ReleaseCopy<char>;
  table.GetStringRegion = [](JNIEnv* env, jstring string, jsize start, jsize count, jchar* out) {
    Enter(env, [&](Thread& thread) { std::ranges::copy(StringRegion(thread, string, start, count), out); });
  };
  table.GetStringUTFRegion = [](JNIEnv* env, jstring string, jsize start, jsize count, char* out) {
    Enter(env, [&](Thread& thread) {
      std::string text = EncodeModifiedUtf8(StringRegion(thread, string, start, count));
      if (!thread.has_exception() && out != nullptr) std::memcpy(out, text.c_str(), text.size() + 1);
    });
  };
}

template <typename T, typename Reference, BasicType Type>
struct PrimitiveArrays {
  static Reference New(JNIEnv* env, jsize length) {
    return Enter<Reference>(env, [&](Thread& thread) { return NewPrimitiveArray(thread, Type, length); });
  }
  static T* GetElements(JNIEnv* env, Reference reference, jboolean* is_copy) {
    return Enter<T*>(env, [&](Thread& thread) {
      auto* array = FromJni<ArrayOf<T>>(thread, reference);
      return CopyOut(array->begin(), array->length, is_copy);
    });
  }
  static void ReleaseElements(JNIEnv* env, Reference reference, T* copy, jint mode) {
    if (mode != JNI_ABORT) SetRegion(env, reference, 0, env->GetArrayLength(reference), copy);
    if (mode != JNI_COMMIT) std::free(copy);
  }
  static T* Region(Thread& thread, Reference reference, jsize start, jsize count) {
    auto* array = FromJni<ArrayOf<T>>(thread, reference);
    if (IsRegion(start, count, array->length)) return array->begin() + start;
    if (count < 0) return thread.Throw(kArrayIndexOutOfBoundsException, "Length {} is negative", count);
    return thread.Throw(kArrayIndexOutOfBoundsException, "Array region {}..{} out of bounds for length {}", start,
                        int64_t{start} + count, array->length);
  }
  static void GetRegion(JNIEnv* env, Reference reference, jsize start, jsize count, T* out) {
    Enter(env, [&](Thread& thread) {
      if (T* region = Region(thread, reference, start, count)) std::copy_n(region, count, out);
    });
  }
  static void SetRegion(JNIEnv* env, Reference reference, jsize start, jsize count, const T* in) {
    Enter(env, [&](Thread& thread) {
      if (T* region = Region(thread, reference, start, count)) std::copy_n(in, count, region);
    });
  }
};

Ref<Object>* ElementAt(Thread& thread, jobjectArray reference, jsize index) {
  auto* array = FromJni<ObjectArray>(thread, reference);
  if (index < 0 || index >= array->length) return ThrowIndexOutOfBounds(thread, index, array->length);
  return &(*array)[index];
}

void AddObjectArrayFunctions(JNINativeInterface_& table) {
  table.NewObjectArray = [](JNIEnv* env, jsize length, jclass component, jobject initial) {
    return Enter<jobjectArray>(env, [&](Thread& thread) {
      ObjectArray* array = NewObjectArray(thread, ClassFromJni(thread, component), length);
      for (jsize i = 0; array != nullptr && i < length; ++i) (*array)[i] = FromJni(thread, initial);
      return array;
    });
  };
  table.GetObjectArrayElement = [](JNIEnv* env, jobjectArray array, jsize index) {
    return Enter<jobject>(env, [&](Thread& thread) {
      Ref<Object>* element = ElementAt(thread, array, index);
      return element == nullptr ? nullptr : element->get();
    });
  };
  table.SetObjectArrayElement = [](JNIEnv* env, jobjectArray array, jsize index, jobject reference) {
    Enter(env, [&](Thread& thread) {
      Ref<Object>* element = ElementAt(thread, array, index);
      Object* value = FromJni(thread, reference);
      if (element == nullptr) return;
      if (value == nullptr || value->klass()->IsSubtypeOf(FromJni(thread, array)->klass()->component)) {
        *element = value;
      } else {
        ThrowArrayStore(thread, value->klass());
      }
    });
  };
}

}  // namespace

void AddArrayFunctions(JNINativeInterface_& table) {
  AddStringFunctions(table);
  AddObjectArrayFunctions(table);
  table.GetArrayLength = [](JNIEnv* env, jarray array) {
    return Enter<jsize>(env, [&](Thread& thread) { return FromJni<Array>(thread, array)->length; });
  };
  // One more local reference pins the array, so collections go on meanwhile.
  table.GetPrimitiveArrayCritical = [](JNIEnv* env, jarray reference, jboolean* is_copy) -> void* {
    if (is_copy != nullptr) *is_copy = JNI_FALSE;
    auto* array = reinterpret_cast<Array*>(env->NewLocalRef(reference));
    return &array->at<uint8_t>(ArrayDataOffset(array->klass()->element_shift));
  };
  table.ReleasePrimitiveArrayCritical = [](JNIEnv* env, jarray reference, void* /*elements*/, jint /*mode*/) {
    env->DeleteLocalRef(
        Enter<jobject>(env, [&](Thread& thread) { return reinterpret_cast<jobject>(FromJni(thread, reference)); }));
  };

#define CB_ARRAYS(Name, Type)                                                  \
  using Name##Arrays = PrimitiveArrays<Type, Type##Array, BasicType::k##Name>; \
  table.New##Name##Array = &Name##Arrays::New;                                 \
  table.Get##Name##ArrayElements = &Name##Arrays::GetElements;                 \
  table.Release##Name##ArrayElements = &Name##Arrays::ReleaseElements;         \
  table.Get##Name##ArrayRegion = &Name##Arrays::GetRegion;                     \
  table.Set##Name##ArrayRegion = &Name##Arrays::SetRegion;
  CB_JNI_PRIMITIVES(CB_ARRAYS)
}

}  // namespace coldbrew
