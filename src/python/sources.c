#include "python/sources.h"

#define MODULE(name) ".incbin \"analysis/tvbo_mc/plugin/" name ".py\"\n.byte 0\n"
#define LABEL(name) ".globl " name "\n.hidden " name "\n" name ":\n"

/* clang-format off */
__asm__(".pushsection .rodata\n"
        LABEL("tvbo_python_sources")
        MODULE("boot") MODULE("channel") MODULE("view") MODULE("failures") MODULE("libraries")
        MODULE("modules") MODULE("scripts") MODULE("serving")
        LABEL("tvbo_python_sources_end")
        ".popsection\n");
/* clang-format on */
