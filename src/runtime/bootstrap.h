// Filling an empty heap with what must exist before any Java code can run.
#pragma once

namespace coldbrew {

class Thread;

// Makes the roots, and loads Object, Class, String, the primitives and their arrays.
void BootstrapClasses(Thread& thread);

}  // namespace coldbrew
