#define WORK 2000
