/* codegen/fatbin.h: packs an image for every architecture, and its PTX, with NVIDIA's fatbinary. */
#pragma once

#include "codegen/images.h"

/* The result has no data after an error has been reported. */
Bytes make_fatbin(Diags *diags, const ImageOptions *options, const Image *image);
