// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "capture/elf_sites.h"

#define TABLE_SECTION "__event_table"

/* An entry of the table is four of the machine's words. */
enum {
	WORD_ID,
	WORD_COUNT,
	WORD_START,
	WORD_END,
	ENTRY_WORDS
};

/* Before linking, every section starts at 0. Afterwards the section here is always 0. */
struct place {
	size_t section;
	uint64_t address;
};

struct function {
	struct place place;
	uint64_t size;
	const char *name;
};

struct site {
	uint64_t id;
	struct place place;
};

struct image {
	const char *path;
	Elf *elf;
	bool linked;
	size_t word_size;
	ARRAY_OF(struct site) sites;
	ARRAY_OF(struct function) functions;
};

static int damaged(const struct image *image)
{
	return fail(EINVAL, "%s: the ELF file is damaged: %s", image->path, elf_errmsg(-1));
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_places(const struct place *a, const struct place *b)
{
	return compare(a->section, b->section) ?: compare(a->address, b->address);
}

static int compare_functions(const void *a, const void *b)
{
	const struct function *first = a, *second = b;

	return compare_places(&first->place, &second->place) ?: strcmp(first->name, second->name);
}

static int compare_sites(const void *a, const void *b)
{
	const struct site *first = a, *second = b;

	return compare(first->id, second->id) ?: compare_places(&first->place, &second->place);
}

static int compare_to_function(const void *key, const void *member)
{
	const struct function *function = member;
	const struct place *place = key;
	int order = compare_places(place, &function->place);

	return order > 0 && place->section == function->place.section &&
			       place->address - function->place.address < function->size ?
		       0 :
		       order;
}

static Elf_Scn *find_table(const struct image *image, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return NULL;
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, header)) {
		const char *name = elf_strptr(image->elf, names, header->sh_name);

		if (name && !strcmp(name, TABLE_SECTION) && header->sh_type == SHT_PROGBITS)
			return section;
	}
	return NULL;
}

static uint64_t word_at(const struct image *image, const Elf_Data *words, size_t index)
{
	return image->word_size == sizeof(uint64_t) ? ((const uint64_t *)words->d_buf)[index] :
						      ((const uint32_t *)words->d_buf)[index];
}

static int read_sites(struct image *image, const GElf_Shdr *table)
{
	size_t entry_size = ENTRY_WORDS * image->word_size;
	Elf_Data *words = elf_getdata_rawchunk(image->elf, (int64_t)table->sh_offset,
					       table->sh_size, ELF_T_ADDR);
	int err = 0;

	if (table->sh_size % entry_size)
		return fail(EINVAL, "%s: its " TABLE_SECTION " is not made of four-word entries",
			    image->path);
	if (!words && table->sh_size)
		return damaged(image);
	for (size_t i = 0; i < table->sh_size / entry_size && !err; i++)
		err = array_add(&image->sites,
				(struct site){ word_at(image, words, i * ENTRY_WORDS + WORD_ID),
					       { 0, word_at(image, words,
							    i * ENTRY_WORDS + WORD_START) } });
	return err;
}

static int read_functions(struct image *image, Elf_Data *symbols, const GElf_Shdr *header)
{
	GElf_Sym symbol;
	int err = 0;

	for (int i = 0; !err && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(image->elf, header->sh_link, symbol.st_name);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && name)
			err = array_add(&image->functions,
					(struct function){ { image->linked ? 0 : symbol.st_shndx,
							     symbol.st_value },
							   symbol.st_size,
							   name });
	}
	return err;
}

/* The site whose first address is at @offset in the table; NULL if something else is. */
static struct site *site_at(const struct image *image, uint64_t offset)
{
	uint64_t entry_size = ENTRY_WORDS * image->word_size;

	if (offset % entry_size != WORD_START * image->word_size ||
	    offset / entry_size >= image->sites.count)
		return NULL;
	return &image->sites.items[offset / entry_size];
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* Modules and position-independent programs leave the addresses to their loader. */
static void relocate(struct image *image, Elf_Data *data, const GElf_Shdr *header,
		     const GElf_Shdr *table)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(image->elf, header->sh_link), NULL);
	GElf_Rela relocation;

	for (int i = 0; get_relocation(data, i, &relocation); i++) {
		struct site *site = site_at(image, relocation.r_offset - table->sh_addr);
		GElf_Sym symbol = { 0 };

		if (!site)
			continue;
		gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
		if (data->d_type == ELF_T_RELA)
			site->place.address = relocation.r_addend;
		site->place.address += symbol.st_value;
		site->place.section = image->linked ? 0 : symbol.st_shndx;
	}
}

static int read_sections(struct image *image, size_t table_index, const GElf_Shdr *table)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int err = 0;

	while (!err && (section = elf_nextscn(image->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		bool has_symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
		bool relocates = (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
				 (image->linked ? header.sh_flags & SHF_ALLOC :
						  header.sh_info == table_index);
		Elf_Data *data;

		if (!has_symbols && !relocates)
			continue;
		data = elf_getdata(section, NULL);
		if (!data)
			err = damaged(image);
		else if (has_symbols)
			err = read_functions(image, data, &header);
		else
			relocate(image, data, &header, table);
	}
	return err;
}

static int read_image(struct image *image)
{
	GElf_Ehdr header;
	GElf_Shdr table;
	Elf_Scn *section;

	if (!gelf_getehdr(image->elf, &header))
		return fail(
			EINVAL,
			"%s: not an ELF file (a kernel's is vmlinux, not the compressed vmlinuz)",
			image->path);
	image->linked = header.e_type != ET_REL;
	image->word_size = gelf_fsize(image->elf, ELF_T_ADDR, 1, EV_CURRENT);
	section = find_table(image, &table);
	if (!section)
		return fail(ENOENT,
			    "%s: cannot tell which events it has: there is no " TABLE_SECTION
			    " section (kernels have one only on x86 without CONFIG_RELOCATABLE)",
			    image->path);
	return read_sites(image, &table) ?: read_sections(image, elf_ndxscn(section), &table);
}

static int name_sites(struct image *image, struct call_sites *named)
{
	size_t count = image->functions.count;

	if (count)
		qsort(image->functions.items, count, sizeof(struct function), compare_functions);
	if (image->sites.count)
		qsort(image->sites.items, image->sites.count, sizeof(struct site), compare_sites);
	array_for_each(site, &image->sites) {
		const struct function *function =
			count ? bsearch(&site->place, image->functions.items, count,
					sizeof(*function), compare_to_function) :
				NULL;

		if (array_reserve(&named->all, image->sites.count))
			return -ENOMEM;
		named->all.items[named->all.count++] =
			(struct call_site){ site->id, site->place.address,
					    function ? strdup(function->name) : NULL };
	}
	return 0;
}

int elf_read_sites(struct call_sites *sites, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;
	struct image image = { .path = path };

	if (fd < 0)
		return fail_errno(errno, "%s", path);
	elf_version(EV_CURRENT);
	image.elf = elf_begin(fd, ELF_C_READ, NULL);
	err = read_image(&image);
	if (!err)
		err = name_sites(&image, sites);
	free(image.sites.items);
	free(image.functions.items);
	elf_end(image.elf);
	close(fd);
	return err;
}
