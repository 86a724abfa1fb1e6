// PackPatch: a thread for each word of the result. The word's part of a row of the patch is a straight run of voxels
// in the case, which is read a brick at a time; an empty brick of a mask costs only its entry in the table.
#include "bits.cuh"
#include "symmetry.cuh"
#include "threads.cuh"

// throughBrick returns the eight bits of a brick that start at one of its 512 and are a stride apart.
__device__ uint32_t throughBrick(const Brick* brick, int first, int stride) {
  const uint8_t* bytes = reinterpret_cast<const uint8_t*>(brick) + (first >> 3);
  if (stride == 1) return __ldg(bytes);
  uint32_t bits = 0;
#pragma unroll
  for (int i = 0; i < 8; i++) bits |= (__ldg(bytes + i * (stride >> 3)) >> (first & 7) & 1) << i;
  return bits;
}

// A BitWindow is a lane's patch of a binary volume.
struct BitWindow {
  BitVolume volume;
  WindowAxis planes, rows, columns;

  // run returns elements x to x+n-1 of a row of the patch, where n is from 1 to 32.
  __device__ uint32_t run(int z, int y, int x, int n) const {
    const int plane = planes.coordinate(z), row = rows.coordinate(y);
    if (!inside(plane, planes.length) || !inside(row, rows.length)) return 0;

    const Voxel brickStrides = stridesOf(inBricks(volume.shape)), bitStrides = {64, 8, 1};
    const int firstBrick = (plane >> 3) * brickStrides.along(planes.axis) + (row >> 3) * brickStrides.along(rows.axis);
    const int firstBit = (plane & 7) * bitStrides.along(planes.axis) + (row & 7) * bitStrides.along(rows.axis);

    // Bits are gathered in the case's direction, from coordinate low on. A brick has none set beyond the case.
    const int low = min(columns.coordinate(x), columns.coordinate(x + n - 1));
    const int last = min(low + n, columns.length) - 1;
    uint64_t bits = 0;  // starts 8 voxels before low, as the first brick can
    for (int b = max(low, 0) >> 3; b <= last >> 3; b++) {
      if (const Brick* brick = volume.brick(firstBrick + b * brickStrides.along(columns.axis))) {
        bits |= uint64_t(throughBrick(brick, firstBit, bitStrides.along(columns.axis))) << (8 * b - low + 8);
      }
    }
    const uint32_t atTop = uint32_t(bits >> 8) << (32 - n);
    return columns.sign > 0 ? atTop >> (32 - n) : __brev(atTop);
  }
};

// out: (lanes, words). cases, centres, symmetries: (lanes).
extern "C" __global__ void pack_patch(uint32_t* __restrict__ out, const int32_t* __restrict__ cases,
                                      const Voxel* __restrict__ centres, const int32_t* __restrict__ symmetries,
                                      const Bits* __restrict__ source, int64_t lanes, int depth, int height,
                                      int width) {
  const Voxel size = {depth, height, width};
  const int elements = depth * height * width, words = (elements + 31) / 32;
  threadPerItem(lanes * words, [&](int64_t i) {
    const int64_t lane = i / words;
    const BitVolume volume = source->volume(lane, cases[lane]);
    const Voxel centre = centres[lane];
    const Symmetry s(symmetries[lane]);
    const auto axis = [&](int a) { return windowAxis(a, size, centre, s, volume.shape); };
    const BitWindow window = {volume, axis(0), axis(1), axis(2)};

    const int first = int(i - lane * words) * 32, count = min(32, elements - first);
    uint32_t word = 0;
    for (int done = 0; done < count;) {
      const unsigned element = first + done, row = element / width, x = element % width;
      const int n = min(count - done, width - int(x));
      word |= window.run(row / height, row % height, x, n) << done;
      done += n;
    }
    out[i] = word;
  });
}
