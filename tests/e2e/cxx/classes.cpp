// Member functions, references, operators and lambdas.
// FLAGS: -std=c++17 -Wall -Wextra -Wshadow -Wold-style-cast -Werror
#include <cstdio>

namespace geometry {

struct Point {
    int x = 1, y = 2;

    Point operator+(const Point& other) const { return {x + other.x, y + other.y}; }
};

#pragma omp declare reduction(+ : Point : omp_out = omp_out + omp_in) initializer(omp_priv = Point{0, 0})

class Path {
public:
    explicit Path(int count) : count_(count), points_(new Point[count]) {
#pragma omp parallel for // OFFLOADS
        for (int i = 0; i < count_; ++i)
            points_[i].x = i * kStride;
    }
    Path(const Path&) = delete;
    ~Path() { delete[] points_; }

    void shift(const Point& by);

    Point total() const {
        Point sum;
#pragma omp parallel for reduction(+ : sum) // OFFLOADS
        for (int i = 0; i < count_; ++i)
            sum = sum + this->at(i);
        return sum;
    }

private:
    const Point& at(int i) const { return points_[i]; }

    static constexpr int kStride = 3;
    static inline int shifts_ = 0;
    int count_;
    Point* points_;
};

void Path::shift(const Point& by) {
    ++shifts_;
#pragma omp parallel for // OFFLOADS: 2
    for (int i = 0; i < count_; ++i)
        points_[i] = at(i) + by + Point{shifts_, 0};
}

} // namespace geometry

static void members() {
    geometry::Path path(50);
    path.shift({5, -1});
    path.shift({});
    std::printf("%d %d\n", path.total().x, path.total().y);
}

static void sumInto(long& sum, int (&values)[40], const int& bias) {
#pragma omp parallel for reduction(+ : sum) // OFFLOADS
    for (int i = 0; i < 40; ++i) {
        int& value = values[i];
        sum += value += bias + i;
    }
}

static void references() {
    int values[40] = {};
    long sum = 7;
    sumInto(sum, values, 3);
    std::printf("%ld %d\n", sum, values[39]);
}

static void lambdas() {
    int values[40], scale = 3, bias = 5;
    auto outside = [scale, &bias](int x) { return scale * x + bias; };
    bias = 6;
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < 40; ++i) {
        auto inside = [&](auto x) { return outside(x) + i; };
        values[i] = inside(2 * i);
    }
    auto holdsARegion = [&, scale](int count) {
        long sum = 0;
#pragma omp parallel for reduction(+ : sum) // OFFLOADS
        for (int i = 0; i < count; ++i)
            sum += values[i] * scale + bias;
        return sum;
    };
    std::printf("%ld\n", holdsARegion(40));
}

int main() {
    members();
    references();
    lambdas();
    return 0;
}
