package pathfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"
)

const (
	// maxVTPBlockBytes bounds one compressed block, which is unpacked whole. VTK's are 32 KiB.
	maxVTPBlockBytes = 64 << 20
	// blockCostBytes is what a block takes from the budget beside its bytes, so that tiny ones cannot be many.
	blockCostBytes = 1 << 10
)

// An unpacker fills block, and fails unless packed holds just so much.
type unpacker func(block, packed []byte) error

var unpackers = map[string]unpacker{
	"":                      nil,
	"vtkZLibDataCompressor": unpackZlib,
	"vtkLZ4DataCompressor":  unpackLZ4,
	"vtkLZMADataCompressor": unpackXZ,
}

// A blockReader unpacks a compressed array, a block at a time.
type blockReader struct {
	stored      io.Reader
	unpack      unpacker
	packedSizes []int64 // of the blocks to come
	blockSize   int64
	size        int64 // of the blocks to come, unpacked
	packed      bytes.Buffer
	block, left []byte
}

// openBlocks reads the count of blocks, their size, the last one's if that is less, and then each one's size as stored.
func (s *vtpStorage) openBlocks(header *vtkScanner) (_ io.Reader, size int64, err error) {
	var blocks, blockSize, lastSize int64
	for _, n := range []*int64{&blocks, &blockSize, &lastSize} {
		if *n, err = header.index(s.headerType); err != nil {
			return nil, 0, err
		}
	}
	if lastSize == 0 {
		lastSize = blockSize
	}
	switch {
	case blocks == 0:
		return bytes.NewReader(nil), 0, nil
	case blocks > s.in.size/4 || lastSize > blockSize || blockSize == 0:
		return nil, 0, fmt.Errorf("an array cannot have %d blocks of %d bytes, the last of %d: it is damaged", blocks, blockSize, lastSize)
	case blocks == 1:
		blockSize = lastSize
	}
	if blockSize > maxVTPBlockBytes {
		return nil, 0, fmt.Errorf("a compressed block of %d bytes is over the limit of %d; save the file with VTK, or without compression", blockSize, maxVTPBlockBytes)
	}
	r := &blockReader{stored: header.r, unpack: s.unpack, blockSize: blockSize, size: (blocks-1)*blockSize + lastSize}
	if err := s.spend(r.size + blocks*blockCostBytes); err != nil {
		return nil, 0, err
	}
	for range blocks {
		packedSize, err := header.index(s.headerType)
		if err != nil {
			return nil, 0, err
		} else if packedSize > min(s.in.size, 2*blockSize+blockCostBytes) {
			return nil, 0, fmt.Errorf("a block of %d bytes cannot be stored in %d: it is damaged", blockSize, packedSize)
		}
		r.packedSizes = append(r.packedSizes, packedSize)
	}
	return r, r.size, nil
}

func (r *blockReader) Read(p []byte) (int, error) {
	if len(r.left) == 0 {
		if len(r.packedSizes) == 0 {
			return 0, io.EOF
		}
		r.packed.Reset()
		if _, err := io.CopyN(&r.packed, r.stored, r.packedSizes[0]); err != nil {
			return 0, err
		}
		if r.block == nil {
			r.block = make([]byte, r.blockSize)
		}
		block := r.block[:min(r.size, r.blockSize)]
		if err := r.unpack(block, r.packed.Bytes()); err != nil {
			return 0, fmt.Errorf("a compressed block is damaged: %v", err) // its early end is not the array's
		}
		r.left, r.packedSizes, r.size = block, r.packedSizes[1:], r.size-int64(len(block))
	}
	n := copy(p, r.left)
	r.left = r.left[n:]
	return n, nil
}

var errBlockSize = errors.New("it is not of the size that its header gives")

// readExactly reads r to its end, where a checksum is verified.
func readExactly(block []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, block); err != nil {
		return err
	}
	if extra, err := io.CopyN(io.Discard, r, 1); extra == 0 && err != io.EOF {
		return err
	} else if extra > 0 {
		return errBlockSize
	}
	return nil
}

func unpackZlib(block, packed []byte) error {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	return readExactly(block, r)
}

func unpackLZ4(block, packed []byte) error {
	n, err := lz4.UncompressBlock(packed, block)
	if err == nil && n != len(block) {
		return errBlockSize
	}
	return err
}

// unpackXZ steps over the two headers of an xz stream to its LZMA2 data. The library's reader of whole streams would
// allocate the dictionary that they ask for, which is megabytes for each block and may be 4 GiB.
func unpackXZ(block, packed []byte) error {
	const magic, checkAt, streamHeaderBytes, checkIsCRC32 = "\xFD7zXZ\x00", 7, 12, 1
	if len(packed) <= streamHeaderBytes || !bytes.HasPrefix(packed, []byte(magic)) {
		return errors.New("it is not an xz stream")
	}
	data := bytes.NewReader(packed[min(len(packed), streamHeaderBytes+4*(int(packed[streamHeaderBytes])+1)):])
	r, err := lzma.Reader2Config{DictCap: max(len(block), lzma.MinDictCap)}.NewReader2(data)
	if err != nil {
		return err
	}
	if err := readExactly(block, r); err != nil {
		return err
	}
	check := packed[min(len(packed), (len(packed)-data.Len()+3)&^3):]
	if packed[checkAt] == checkIsCRC32 && (len(check) < 4 || binary.LittleEndian.Uint32(check) != crc32.ChecksumIEEE(block)) {
		return errors.New("its checksum is wrong")
	}
	return nil
}
