/* Counts the distinct words of a made-up text: the slow program of docs/walkthrough.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef HASHED_LETTERS
#define HASHED_LETTERS 1
#endif

enum {
	WORDS = 400000,
	VOCABULARY = 12000,
	LETTERS = 6,
	BUCKETS = 16384,
};

struct entry {
	struct entry *next;
	char word[LETTERS + 1];
};

static struct entry entries[VOCABULARY], *buckets[BUCKETS];
static unsigned distinct;

static unsigned hash(const char *word)
{
	unsigned sum = 0;

	for (int i = 0; i < HASHED_LETTERS; i++)
		sum = sum * 31 + (unsigned char)word[i];
	return sum % BUCKETS;
}

static struct entry *find(const char *word)
{
	for (struct entry *entry = buckets[hash(word)]; entry; entry = entry->next)
		if (strcmp(entry->word, word) == 0)
			return entry;
	return NULL;
}

static void count_word(const char *word)
{
	if (find(word))
		return;
	struct entry *entry = &entries[distinct++];

	memcpy(entry->word, word, sizeof(entry->word));
	entry->next = buckets[hash(word)];
	buckets[hash(word)] = entry;
}

static void read_word(char *word)
{
	unsigned number = (unsigned)random() % VOCABULARY * 25733;

	for (int i = 0; i < LETTERS; i++, number /= 26)
		word[i] = (char)('a' + number % 26);
}

int main(void)
{
	char word[LETTERS + 1] = "";

	for (int i = 0; i < WORDS; i++) {
		read_word(word);
		count_word(word);
	}
	printf("%u distinct words\n", distinct);
	return 0;
}
