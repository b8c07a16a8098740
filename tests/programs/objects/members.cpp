// Structures in a vector and in an array from new[], which begins with a count. Each function is
// named for the members that it touches.
#include <vector>

enum { COUNT = 20000 };

struct Position {
    double x, y;
};

struct Body : Position {
    double charge, spin;
    ~Body()
    {
        asm volatile("");
    }
};

__attribute__((noinline)) static void y_spin(volatile Body *bodies)
{
    for (int i = 0; i < COUNT; i++)
        bodies[i].y = bodies[i].spin;
}

__attribute__((noinline)) static void charge(volatile Body *bodies)
{
    for (int i = 0; i < COUNT; i++)
        bodies[i].charge = i;
}

int main()
{
    std::vector<Body> vector(COUNT);
    auto array = new Body[COUNT]();
    for (int pass = 0; pass < 5; pass++) {
        y_spin(vector.data());
        charge(array);
    }
    delete[] array;
}
