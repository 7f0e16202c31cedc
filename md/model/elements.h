/* The chemical elements. Symbols are spelled as in the periodic table: "Co" is cobalt and "CO" is nothing. */
#ifndef MD_MODEL_ELEMENTS_H
#define MD_MODEL_ELEMENTS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The standard atomic weight in daltons (of a long-lived isotope where there is none), or 0 for an unknown symbol. */
double md_element_mass(const char *symbol);

bool md_is_element(const char *symbol);

/* 0 for an unknown symbol. */
int md_atomic_number(const char *symbol);

/* In Å, as DFT-D3 has it; 0 for an unknown symbol, and beyond plutonium. */
double md_covalent_radius(const char *symbol);

/* NULL if no element has this atomic number. */
const char *md_element_symbol(long long atomic_number);

/* The first element whose mass is that near to `daltons`; NULL if none is. */
const char *md_element_by_mass(double daltons, double within);

#ifdef __cplusplus
}
#endif
#endif
