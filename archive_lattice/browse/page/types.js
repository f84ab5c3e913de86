// The shapes of the data that the page is given. Names with underscores are columns of the catalogue.

/**
 * @typedef {object} About What the page needs to lay itself out for one edition of the catalogue.
 * @property {string} edition Names the version of the catalogue that every view is drawn from.
 * @property {string} title
 * @property {Facet[]} facets
 * @property {number[]} edges The edges of the histogram's bins.
 * @property {[value: string, label: string | null][]} sorts
 * @property {string[]} metadata The columns that come from the archive's own records.
 * @property {Record<string, {test: string, sides: Side[] | null}>} filters
 * @property {Record<string, [other: string, across: number, down: number]>} equivalentLayouts
 * @property {Record<string, number>} centimetresIn
 * @property {boolean} hasScale Whether any image's size in centimetres is known.
 * @property {boolean} hasViews Whether any object has several files.
 * @property {boolean} hasYears Whether any record's date gives a year.
 * @property {{guess: string, obstacle: string | null}} [shows] What to say of a ranking by what pictures show,
 *   and why there can be none. Only the server has a model.
 * @property {number} missing How many files have left the archive.
 * @property {boolean} [hasMatches] False on a site that is too large to list similar images.
 * @property {string} [login] The user who started the server.
 */

/** @typedef {{key: string, column: string | null}} Facet */
/** @typedef {Record<string, [value: string | number, count: number][]>} Counts */
/** @typedef {"width" | "height"} Side */
/** @typedef {Record<`repeat_${Side}_${"px" | "cm"}`, number | null>} RepeatSize */
/** @typedef {Record<`t${1 | 2}_${"x" | "y"}`, number | null>} Cell */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/** @typedef {"confirmed" | "runner_up" | "redrawn" | "irregular" | "box" | "removed" | "one_cloth" | "pieces"} Review */
/** @typedef {"design" | "geometry"} Likeness */
/** @typedef {"thumbnail" | "preview" | "page"} SmallPicture A piece's preview is of itself, and not its page. */

/**
 * @typedef {object} CardColumns
 * @property {string} id The path, and for a piece then # and its number.
 * @property {string} path
 * @property {number | null} piece
 * @property {number | null} piece_count
 * @property {string | null} title
 * @property {string} version Changes whenever the image's pictures do.
 * @property {"ok" | "failed" | "missing"} status
 * @property {string} kind
 * @property {Review | null} review
 * @property {boolean | null} corrected
 * @property {number | null} confidence
 * @property {string | null} ground_colour
 * @property {string | null} repeat_layout
 * @property {string} [thumbnail] On an exported site, the address of the picture.
 * @property {string} [preview] On an exported site, the address of the picture.
 * @property {string} [page] In the details of an exported site, the address of the picture.
 */

/** @typedef {CardColumns & RepeatSize} Card What a list shows of an image. */
/** @typedef {"duplicate" | "object" | "family"} GroupKind */
/** @typedef {Card & {shares: GroupKind}} Relative */
/** @typedef {"duplicate" | "same_design" | "alike"} Claim */

/**
 * @typedef {object} Likened
 * @property {number} distance
 * @property {Claim} match
 * @property {Point[] | null} [region] The corners of the part that the sought picture shows.
 * @property {number} [width] The server gives it.
 * @property {number} [height] The server gives it.
 */

/** @typedef {Card & Likened} Match */

/**
 * @typedef {object} Arrangement A change to an image's groups or scale.
 * @property {"join" | "split" | "ruler"} action
 * @property {GroupKind} [kind]
 * @property {string} [other] The id of the cloth to join.
 * @property {Point[]} [ends] Two points on a ruler. Without them, an earlier measurement is forgotten.
 * @property {string} [length] The length between them, as it was typed.
 */

/**
 * @typedef {object} DetailColumns
 * @property {number} width
 * @property {number} height
 * @property {number | null} scale_ppi
 * @property {string | null} scale_source
 * @property {Relative[]} relatives
 * @property {[number: number, shares: GroupKind][]} [kin] On an exported site, the relatives by number.
 * @property {number | null} bic_ratio
 * @property {Cell | null} runner_up
 * @property {[id: string, box: Box][]} pieces All those of its page, if it is a piece.
 * @property {number} cloth_x
 * @property {number} cloth_y
 * @property {number} cloth_width
 * @property {number} cloth_height
 * @property {number} crop_x
 * @property {number} crop_y
 * @property {number} crop_width
 * @property {number} crop_height
 * @property {string} iiif_region
 * @property {string | null} mesh An SVG path.
 * @property {number | null} mesh_coverage
 * @property {number | null} repeat_drop
 * @property {string | null} lattice_class
 * @property {number | null} skew_degrees
 * @property {number | null} repeats_across
 * @property {number | null} repeats_down
 * @property {string | null} wallpaper_group
 * @property {boolean | null} is_mirror_repeat
 * @property {{hex: string, share: number}[] | null} colours
 * @property {(Cell & {kind: string}) | null} model The model's answer, if a curator has replaced it.
 * @property {(string | null)[]} record The values of `About.metadata`.
 * @property {string | null} [error]
 * @property {Decision[]} [history] Oldest first.
 * @property {Decision | null} [standing] The decision that an undo would take back.
 * @property {number} [seen] The number of the last decision about the file.
 * @property {string | null} [large] On an exported site, the address of the large picture.
 * @property {Partial<Record<Likeness, [number: number, distance: number, match: Claim][]>>} [matches]
 *   On an exported site.
 */

/** @typedef {Card & Cell & DetailColumns} Details What the dialog shows of an image. */

/**
 * @typedef {object} Decision One entry in an image's history.
 * @property {number} number
 * @property {string | null} curator Null if the decision is from before names were kept.
 * @property {string | null} made_at
 * @property {Review | "undo"} review
 * @property {string | null} piece Null if it was about the whole image.
 */

/** @typedef {{review: Review | "undo", t1?: Point, t2?: Point, box?: Box, piece?: null}} Verdict
 * What a curator asks to be saved. It is about the open piece, unless it says that it is about none. */
/** @typedef {{holder: string, id: string, wraps?: boolean}} Turn Where a curator is in the queue. */
/** @typedef {{id: string | null, hasMore: boolean}} Offer With no id, any more are open elsewhere. */

/**
 * @typedef {object} Found
 * @property {number} total How many cards there are.
 * @property {number} pieces How many of them are pieces.
 * @property {number} images How many files the others stand for.
 * @property {Card[]} cards
 * @property {boolean} hasMore
 */

/**
 * @typedef {object} Place Where an image stands among some results, or would stand if it were among them.
 * @property {number | null} position Counted from 1.
 * @property {number} total
 * @property {string | null} previous
 * @property {string | null} next
 */

/**
 * @typedef {object} Source Where the catalogue comes from: the server, or the files of an exported site.
 * @property {() => Promise<About>} open Move to the newest edition. All other calls answer from it.
 * @property {() => Promise<{isOutdated: boolean, cards: Card[]}>} news Whether there is a newer edition,
 *   and the cards that decisions have changed since the last call.
 * @property {(filters: URLSearchParams, sort: string, after?: string) => Promise<Found>} search
 * @property {(filters: URLSearchParams, sort: string, id: string) => Promise<Place>} place
 * @property {(filters: URLSearchParams) => Promise<Counts>} counts
 * @property {(filters: URLSearchParams) => Promise<string[]>} omissions What the filters could not judge.
 * @property {(id: string) => Promise<Details>} details
 * @property {(image: Details, by: Likeness) => Promise<Match[]>} similar
 * @property {(column: SmallPicture, image: Card) => string} picture The picture's address.
 * @property {(element: HTMLImageElement, column: SmallPicture, image: Card) => void} show Give a card
 *   its picture.
 * @property {(image: Card & Pick<Details, "large">, region: Box | null, signal: AbortSignal) => Promise<string | null>} large
 *   The address of a sharper picture, if there is one. It lasts until the signal is aborted.
 * @property {Studio} [studio]
 */

/**
 * @typedef {object} Studio What only the server can do.
 * @property {() => Promise<Problems>} problems
 * @property {(file: File) => Promise<{snapshot: string, matches: Match[]}>} similarToFile The snapshot is a
 *   JPEG in base64.
 * @property {(image: Details, change: Arrangement, curator: string) => Promise<{isShown: boolean}>} arrange
 * @property {(filters: URLSearchParams, sort: string, turn: Turn) => Promise<Offer>} offer
 * @property {(turn: Turn) => Promise<boolean>} hold False if another curator has that cloth open.
 * @property {(image: Details) => Promise<Tile>} tile
 * @property {(image: Details, verdict: Verdict, curator: string) => Promise<Outcome>} decide
 */

/** @typedef {{file: Blob, caption: string, only: "across" | "down" | null}} Tile A border repeats one way. */
/** @typedef {{isSaved: boolean, image: Details}} Outcome Nothing is saved if someone else decided first. */

/**
 * @typedef {object} Run The report of a night.
 * @property {"running" | "done" | "stopped" | "interrupted" | "killed"} outcome
 * @property {string | null} error
 * @property {string} started
 */

/**
 * @typedef {object} Trouble Files or folders that share a problem.
 * @property {string} title
 * @property {string} advice
 * @property {number} total How many there are, which may be more than are listed.
 * @property {boolean} needsPerson
 * @property {{name: string, note: string | null, date: string | null, isImage: boolean}[]} items
 * @property {string | null} dated What the items' dates are, such as "last read".
 */

/** @typedef {{run: Run | null, troubles: Trouble[], count: number}} Problems `count` things need a person. */

export {};
