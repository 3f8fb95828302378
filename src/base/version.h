#pragma once

#define TVBO_VERSION "0.1.0"
