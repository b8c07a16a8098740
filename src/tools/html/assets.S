/* The page's files, as C strings. html.mk joins the scripts into one. */
    .macro asset name, file
    .globl \name
    .hidden \name
\name:
    .incbin "\file"
    .byte 0
    .endm

    .section .rodata
    asset mt_html_page, src/tools/html/page.html
    asset mt_html_style, src/tools/html/page.css
    asset mt_html_script, obj/src/tools/html/page.js

    .section .note.GNU-stack, "", %progbits
