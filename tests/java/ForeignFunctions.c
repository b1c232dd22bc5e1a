#include <errno.h>
#include <pthread.h>

typedef struct {
  double real;
  long whole;
} Mixed;
typedef struct {
  double x, y;
} Point;
typedef struct {
  long items[4];
} Big;

double spill(signed char a, float b, short c, double d, int e, long f, long g, long h, int i, signed char j) {
  return a + b + c + d + e + f + g + h + i + j;
}
signed char narrow(int value) { return (signed char)value; }
Mixed mix(Point p, Big big) { return (Mixed){p.x * p.y, big.items[0] + big.items[3]}; }
int fail(int code) { return errno = code, -1; }

double through(Point (*swap)(Point, Mixed, int, int, int, int, int, short, float)) {
  Point p = swap((Point){1, 2}, (Mixed){3, 4}, 5, 6, 7, 8, 9, -10, 0.5f);
  return p.x * 1000 + p.y;
}

long on_new_thread(void* (*run)(void*)) {
  pthread_t thread;
  void* result;
  pthread_create(&thread, 0, run, (void*)20);
  pthread_join(thread, &result);
  return (long)result;
}
