import { startPacker } from '@/core/archive/chunk-format';

export function packImages(images) {
  const packer = startPacker();
  images.forEach(packer.add);
  return packer.finish();
}
