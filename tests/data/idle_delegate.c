/* An external TFLite delegate that takes no operator. Given any option, it refuses the graph. */
#include <stdlib.h>

typedef struct {
  void *data;
  int (*prepare)(void *context, void *delegate);
  void *rest[8];
} Delegate;

static int accept(void *context, void *delegate) { return 0; }
static int refuse(void *context, void *delegate) { return 1; }

Delegate *tflite_plugin_create_delegate(char **keys, char **values, size_t count, void *report) {
  Delegate *delegate = calloc(1, sizeof(Delegate));
  delegate->prepare = count ? refuse : accept;
  return delegate;
}

void tflite_plugin_destroy_delegate(Delegate *delegate) { free(delegate); }
