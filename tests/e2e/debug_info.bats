#!/usr/bin/env bats
# The forms of DWARF that gcc, clang and dwz write, and the places that it may be kept in.
load common
load places

@test "gcc's and clang's DWARF 4 and 5, whole, split, compressed and after link-time optimisation" {
    for command in 'g++ -gdwarf-4 -gsplit-dwarf' 'g++ -gdwarf-5 -gsplit-dwarf' 'g++ -g -gz -flto' \
        'clang++ -gdwarf-4' 'clang++ -gdwarf-5 -gsplit-dwarf'; do
        echo "$command"
        $command -O2 -c inlined.cpp && $command inlined.o -o app
        record ./app
        knows_inlined_calls
    done
    rm inlined.dwo
    report_holds 'any(.warnings[]; test("inlined.dwo, which was not found"))'
    has_line inlined.cpp relax solver::forward || has_line inlined.cpp relax solver::backward
}

@test "the file that dwz shares is read in both of its forms, also after a move" {
    c++ -O2 -g inlined.cpp -o whole
    cp whole app && record ./app
    for form in '' --dwarf-5; do
        cp whole app && cp whole other
        dwz $form -m common.debug app other
        knows_inlined_calls
        mkdir -p elsewhere && mv common.debug elsewhere
        report_holds 'any(.warnings[]; test("common.debug, which was not found"))'
        memtrace report -I elsewhere | grep "inlined.cpp:$(line_of inlined.cpp relax) in solver::relax"
    done
}

@test "paths that were mapped with -ffile-prefix-map lead to the source" {
    mkdir src include && mv step.c src && mv spin.h include
    echo 'void one(void); int main(void) { one(); }' >main.c
    for command in 'gcc -gdwarf-4' 'gcc -gdwarf-5' 'clang -gdwarf-4' 'clang -gdwarf-5'; do
        echo "$command"
        (cd src && $command -O2 -ffile-prefix-map="${PWD%/src}"=. -I../include -DENTRY=one \
            step.c ../main.c -o ../app)
        record ./app
        report_holds '.lines[0].file == "src/step.c"'
    done
    (cd include && memtrace report --html ../page.html ..)
    grep -q tag:kernel page.html
}

# A folder with a server's layout stands in for the server.
@test "debug information, the binary and sources come from DEBUGINFOD_URLS" {
    c++ -O2 -g -Wl,--build-id inlined.cpp -o app
    record ./app
    served=server/buildid/$(readelf -n app | awk '/Build ID/ { print $3 }')
    mkdir -p "$served/source$PWD"
    objcopy --only-keep-debug app "$served/debuginfo"
    strip app && cp app "$served/executable"
    mv inlined.cpp "$served/source$PWD"
    report_holds '.lines == []'
    export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
    knows_inlined_calls
    memtrace report --html page.html && grep -q tag:relax page.html
    rm app
    annotate_objdump app . | grep divsd
}
